# This pool's Sandboxes run a web server, which appends the body of each POST to /cgi-bin/add to a file on a
# volume, and serves that file as /notes. A claimed Sandbox is suspended after ten minutes without a request.
apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxTemplate
metadata:
  name: notebook
  annotations:
    davit/suspend-after-idle: 10m
spec:
  podTemplate:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: busybox:1.36
          workingDir: /data
          command:
            - sh
            - -ec
            - |
              mkdir -p cgi-bin
              cat >cgi-bin/add <<'END'
              #!/bin/sh
              { cat; echo; } >>/data/notes
              printf 'Content-Type: text/plain\r\n\r\nSaved.\n'
              END
              chmod +x cgi-bin/add
              trap 'exit 0' TERM
              httpd -f -p 8888 &
              wait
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
---
apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxWarmPool
metadata:
  name: notebook
spec:
  replicas: 1
  sandboxTemplateRef:
    name: notebook
---
apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxClaim
metadata:
  name: notebook
spec:
  warmPoolRef:
    name: notebook
