apiVersion: v1
kind: Service
metadata:
  name: hibana-master
spec:
  selector: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: master }
  ports:
    - { name: grpc, port: 7077 }
    - { name: ui, port: 8080 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hibana-master
spec:
  # There is never more than one. Running jobs outlive its restart.
  replicas: 1
  serviceName: hibana-master
  selector:
    matchLabels: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: master }
  template:
    metadata:
      labels: { app.kubernetes.io/name: hibana, app.kubernetes.io/component: master }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: master
          image: hibana
          args: [master]
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: { fieldPath: metadata.namespace }
            # The Service's names. Add that of an Ingress here.
            - name: HIBANA_UI_HOSTS
              value: >-
                hibana-master, hibana-master.$(NAMESPACE), hibana-master.$(NAMESPACE).svc,
                hibana-master.$(NAMESPACE).svc.cluster.local
          ports:
            - { name: grpc, containerPort: 7077 }
            - { name: ui, containerPort: 8080 }
          readinessProbe:
            httpGet: { path: /healthz, port: ui }
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: ui }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 1Gi }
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
  volumeClaimTemplates:
    - metadata:
        name: work
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
