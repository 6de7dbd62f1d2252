# The daemons take calls from each other. The master and Spark Connect also take them from pods labelled hibana-client: "true".
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hibana-daemons
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: hibana }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { app.kubernetes.io/name: hibana }
      ports:
        - port: 7077
        - port: 7078
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: hibana-clients
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: hibana }
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [master, connect] }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { hibana-client: "true" }
      ports:
        - port: 7077
        - port: 8080
        - port: 15002
