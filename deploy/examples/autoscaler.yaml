# New executors take tasks in mid-job, and those that go drain first. Remove `replicas` from ../executors.yaml with this.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: hibana-executor
  namespace: hibana
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: hibana-executor }
  minReplicas: 1
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: 60 }
  behavior:
    # An executor takes its cached blocks with it, so let go slowly.
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - { type: Pods, value: 1, periodSeconds: 120 }
