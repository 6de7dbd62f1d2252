apiVersion: apps/v1
kind: Deployment
metadata:
  name: hibana-executor
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: executor }
  template:
    metadata:
      labels: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: executor }
    spec:
      # On SIGTERM an executor drains, for at most HIBANA_DRAIN_TIMEOUT.
      terminationGracePeriodSeconds: 300
      # The pod's first process then reaps whatever a task leaves behind.
      shareProcessNamespace: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: executor
          image: hibana
          args: [executor, --port, "7078"]
          env:
            - { name: HIBANA_DRAIN_TIMEOUT, value: 290s }
            - name: HIBANA_ADVERTISE_HOST
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            - name: HIBANA_CORES
              valueFrom:
                resourceFieldRef: { resource: requests.cpu }
          ports:
            - { name: grpc, containerPort: 7078 }
          readinessProbe:
            tcpSocket: { port: grpc }
          livenessProbe:
            tcpSocket: { port: grpc }
            failureThreshold: 6
          # An executor sizes itself to its memory limit. Its shuffles and spills count as ephemeral storage, and a pod
          # that uses more than it requests is the first to be evicted from a full node.
          resources:
            requests: { cpu: "2", memory: 4Gi, ephemeral-storage: 10Gi }
            limits: { memory: 4Gi }
          envFrom:
            - configMapRef: { name: hibana }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secret, mountPath: /etc/hibana/secret, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            - { name: work, mountPath: /var/lib/hibana/work }
      volumes:
        - name: secret
          secret: { secretName: hibana }
        - name: tmp
          emptyDir: {}
        - name: work
          emptyDir: {}
