# Apply once the Movie of greeter.yaml is Ready. Each edit of spec starts one Play.
apiVersion: extensions.kuberik.io/v1
kind: Greeting
metadata:
  name: first
spec:
  who: Ada
