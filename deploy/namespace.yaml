apiVersion: v1
kind: Namespace
metadata:
  name: hibana
  labels:
    pod-security.kubernetes.io/enforce: restricted
