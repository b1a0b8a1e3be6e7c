# This pool keeps two Sandboxes running, ready to be claimed. It needs the setting `extensions: true`.
apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxTemplate
metadata:
  name: shell
spec:
  podTemplate:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: busybox:1.36
          command: [sleep, "86400"]
---
apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxWarmPool
metadata:
  name: shell
spec:
  replicas: 2
  sandboxTemplateRef:
    name: shell
