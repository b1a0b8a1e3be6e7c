# Every key but `version` is optional; docs/configuration.md lists them all. `davit check` validates this file.
version: 1

admin:
  listen: ":8080" # /healthz, /readyz and /metrics

log:
  level: info
  format: text # or json

plugins: # Listing a plugin enables it. `davit plugins NAME` shows its settings.
  sandbox:
    config:
      clusterDomain: cluster.local
      extensions: true # Templates, warm pools and claims.
  # Its policies are PodDiskInspectors. Give each a limit such as `pvcScaling: {hardMaxSize: 1Ti}`, because a
  # Pod's annotations can lift `maxSize`, and a PVC cannot shrink.
  pvcscaling: # It has a webhook, so outside a cluster also set `admission.url`.
  sidecar:
    config:
      atomix: false
      templates:
        logs: # For Pods annotated with `sidecar.davit.dev/templates: logs`.
          sidecars:
            - name: log-tail
              image: busybox:1.36
              command: [sh, -c, 'trap "exit 0" TERM; tail -F /logs/app.log & wait']
              volumeMounts: [{name: logs, mountPath: /logs, readOnly: true}]
          volumes: [{name: logs, emptyDir: {}}]
          env: [{name: LOG_FILE, value: /logs/app.log}]
          volumeMounts: [{name: logs, mountPath: /logs}]
  operator:
    config:
      crdNamespaces: [default] # Where a Movie may define a new kind.
