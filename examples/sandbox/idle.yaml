# This Sandbox is suspended after 10 minutes without a request, and the router resumes it on the next one. It
# is deleted, with its volume, once it has slept for a day.
apiVersion: agents.x-k8s.io/v1beta1
kind: Sandbox
metadata:
  name: idle
  annotations:
    davit/suspend-after-idle: 10m
    davit/delete-after-suspended: 24h
    davit/pod-failure-policy: Recreate
spec:
  shutdownPolicy: Delete
  podTemplate:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: main
          image: busybox:1.36
          command: [httpd, -f, -p, "8888", -h, /work]
          volumeMounts: [{name: work, mountPath: /work}]
  volumeClaimTemplates:
    - metadata: {name: work}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 64Mi}}
