# Asks for the template "logs" of config.yaml. The Job completes, although its sidecar never ends by itself.
apiVersion: batch/v1
kind: Job
metadata:
  name: report
spec:
  template:
    metadata:
      annotations:
        sidecar.davit.dev/templates: logs
    spec:
      restartPolicy: Never
      containers:
        - name: report
          image: busybox:1.36
          command: [sh, -c, 'echo "the report is written" >>"$LOG_FILE"; sleep 2']
