# Spark Connect, for PySpark. docs/connect.md shows how to reach it.
apiVersion: v1
kind: Service
metadata:
  name: hibana-connect
spec:
  selector: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: connect }
  ports:
    - { name: grpc, port: 15002 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hibana-connect
spec:
  # A client's session lives in one server, so the Service must not choose among several.
  replicas: 1
  serviceName: hibana-connect
  selector:
    matchLabels: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: connect }
  template:
    metadata:
      labels: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: connect }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: connect
          image: hibana
          args: [connect]
          env:
            - { name: HIBANA_CONNECT_TIMEOUT, value: 2min }
          ports:
            - { name: grpc, containerPort: 15002 }
          readinessProbe:
            tcpSocket: { port: grpc }
            periodSeconds: 2
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { memory: 2Gi }
          envFrom:
            - configMapRef: { name: hibana }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secret, mountPath: /etc/hibana/secret, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            # The working folder, which holds the catalog and its tables.
            - { name: work, mountPath: /var/lib/hibana/work }
      volumes:
        - name: secret
          secret: { secretName: hibana }
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: work
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
