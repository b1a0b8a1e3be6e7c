# This Sandbox runs a web server. It has a headless Service, and a PVC, "data-notes", that outlives its Pod.
# Set operatingMode to Suspended and back to Running: the page gains a line each time a Pod starts.
apiVersion: agents.x-k8s.io/v1beta1
kind: Sandbox
metadata:
  name: notes
spec:
  operatingMode: Running
  service: true
  shutdownTime: "2099-01-01T00:00:00Z"
  shutdownPolicy: Retain
  podTemplate:
    metadata:
      labels:
        tier: scratch
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: busybox:1.36
          command: [sh, -c, "date >> /data/index.html && exec httpd -f -p 8080 -h /data"]
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 1
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 64Mi
