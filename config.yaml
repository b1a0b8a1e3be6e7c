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
  pvcscaling: # It has a webhook, so outside a cluster also set `admission.url`.
