image:
  repository: davit
  tag: "" # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# As in davit's config: `enabled`, `config` and `rights`. For a plugin that is not in davit's image, also:
#   image:     an image that holds it, built FROM davit's
#   command:   for any other image, a command that copies NAME.so into /plugins
#   webhooks:  true if it has any
# Such a plugin gets only the RBAC rules in its `rights`, and brings no CRDs. `davit manifests` prints both.
plugins:
  sandbox:
    enabled: true
    config: {}
  pvcscaling:
    enabled: false
  sidecar:
    enabled: false
  operator:
    enabled: false

# RBAC roles that plugins can do without. Each is bound only if listed here.
#   kubelet-stats   `get nodes/proxy`, for pvcscaling's source Kubelet. It also allows running commands in any Pod.
optionalRoles: []

# The nodeagent plugin, as a privileged DaemonSet with its own ServiceAccount. Whoever can write its Secret
# is root on its nodes.
nodeAgent:
  enabled: false
  config: {} # The plugin's settings. secretName and kubernetesVersion are required.
  secrets: [] # The Secrets in kube-system that its files may come from.
  adminPort: 2751 # On each node's loopback address.
  resources:
    requests: {cpu: 10m, memory: 32Mi}
  priorityClassName: ""
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{operator: Exists}]

# These three are passed on to davit's config.
cluster:
  namespaces: [] # Limits watches and RBAC rules to these namespaces. Empty means all.
log: {}
leaderElection: {}

crds:
  # A CRD that another release or installer owns is left to it, where Helm can see the cluster.
  install: true

admission:
  # A Secret with tls.crt and tls.key for NAME.NAMESPACE.svc. If it is empty, davit issues its own.
  certSecret: ""

replicas: 2
resources:
  requests: {cpu: 20m, memory: 48Mi}
  limits: {memory: 512Mi}
podDisruptionBudget:
  enabled: true
serviceMonitor:
  enabled: false
  labels: {}

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
