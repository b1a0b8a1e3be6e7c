# This is the smallest Sandbox. It gets one Pod of the same name.
apiVersion: agents.x-k8s.io/v1beta1
kind: Sandbox
metadata:
  name: hello
spec:
  podTemplate:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: busybox:1.36
          command: [sleep, "86400"]
