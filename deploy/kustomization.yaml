# openssl rand -hex 32 > deploy/token && kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hibana
resources:
  - namespace.yaml
  - master.yaml
  - executors.yaml
  - connect.yaml
  - network-policy.yaml
images:
  # Where you pushed the image of docker/Dockerfile.
  - name: hibana
    newName: hibana
    newTag: 0.1.0
configMapGenerator:
  - name: hibana
    literals:
      - HIBANA_MASTER=hibana://hibana-master:7077
      # Where pods have only IPv6 addresses, make it ::
      - HIBANA_HOST=0.0.0.0
      - HIBANA_TOKEN_FILE=/etc/hibana/secret/token
      # This relies on network-policy.yaml. docs/deploy.md shows how to use TLS instead.
      - HIBANA_TRUSTED_NETWORK=true
secretGenerator:
  - name: hibana
    files:
      - token
generatorOptions:
  # Jobs that are applied apart from this folder refer to both by name.
  disableNameSuffixHash: true
