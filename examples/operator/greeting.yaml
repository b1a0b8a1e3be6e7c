# Apply this once the Movie in greeter.yaml is Ready. Each edit of the spec starts one Play.
apiVersion: extensions.kuberik.io/v1
kind: Greeting
metadata:
  name: first
spec:
  who: Ada
