# kubectl apply -f deploy/examples/job.yaml && kubectl -n hibana logs -f job/hibana-example
apiVersion: v1
kind: ConfigMap
metadata:
  name: hibana-example
  namespace: hibana
data:
  job.ts: |
    import { SparkSession } from "hibana";

    const spark = await SparkSession.builder().appName("example").getOrCreate();
    console.log(await spark.sparkContext.range(0, 1_000_000).filter(n => n % 7 === 0).count());
    await spark.stop();
---
apiVersion: batch/v1
kind: Job
metadata:
  name: hibana-example
  namespace: hibana
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: { hibana-client: "true" }
    spec:
      restartPolicy: Never
      # The driver is then not process 1, so SIGTERM ends it even while it is busy.
      shareProcessNamespace: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        # The driver runs here, so the Job ends as the program does.
        - name: driver
          # The same image as in ../kustomization.yaml.
          image: hibana:0.1.0
          args: [submit, --conf, hibana.connectTimeout=2min, /app/job.ts]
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
            - { name: app, mountPath: /app }
      volumes:
        - name: secret
          secret: { secretName: hibana }
        - name: tmp
          emptyDir: {}
        - name: app
          configMap: { name: hibana-example }
