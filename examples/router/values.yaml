# Values for the chart, with the router and warm pools. A client needs the permission in access.yaml.
plugins:
  sandbox:
    config: {extensions: true}
  router:
    enabled: true
    config: {auth: rbac}
