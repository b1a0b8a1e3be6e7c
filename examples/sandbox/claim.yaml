# This SandboxClaim adopts one running Sandbox from the pool in pool.yaml.
apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxClaim
metadata:
  name: mine
spec:
  warmPoolRef:
    name: shell
