image:
  repository: davit
  tag: "" # Default: the chart's appVersion.
  digest: "" # Such as sha256:…. It decides which image is pulled, whatever the tag.
  pullPolicy: IfNotPresent
imagePullSecrets: []

# As in davit's config: `enabled`, `config`, `rights` and `lease`. Also:
#   group:          runs it in the Deployment RELEASE-GROUP, with its own ServiceAccount
#   previousGroup:  the group that it is moving from, or "" for none. Needed only where Helm cannot see the cluster
#   secret:         a Secret with its secret settings, which is mounted at /etc/davit-secrets/NAME
#   certSecret:     a Secret with tls.crt and tls.key for its listeners, which is mounted at /etc/davit-certs/NAME
# For a plugin that is not in davit's image, also:
#   image:     an image that holds it, built FROM davit's
#   command:   for any other image, a command that copies NAME.so into /plugins
#   webhooks:  true if it has any
#   declares:  its RBAC rules, CRDs and listeners
# `davit manifests --only values` prints these for such a plugin.
plugins:
  sandbox:
    enabled: true
    config: {}
  # It needs `config.auth`, and runs in the group `router` unless you name another. `admissionPolicy: false` leaves
  # out the ValidatingAdmissionPolicy that limits what it may change in a Sandbox.
  router:
    enabled: false
  pvcscaling:
    enabled: false
  sidecar:
    enabled: false
  operator:
    enabled: false

# By the name of a group, the values that it does not share with the release: replicas, resources, nodeSelector,
# tolerations, affinity, topologySpreadConstraints, priorityClassName, serviceAccount, extraEnv, extraEnvFrom,
# extraVolumes, extraVolumeMounts, admin and admission.
groups: {}

# RBAC roles that plugins can do without. Each is bound only if listed here.
#   kubelet-stats   `get nodes/proxy`, for pvcscaling's source Kubelet. It also allows running commands in any Pod.
optionalRoles: []

# The nodeagent plugin, as a privileged DaemonSet with its own ServiceAccount. Whoever can write its Secret
# is root on its nodes.
nodeAgent:
  enabled: false
  config: {} # The plugin's settings. Without agentConfigDir, secretName and kubernetesVersion are required.
  secrets: [] # The Secrets in kube-system that it may read besides secretName, such as those of files and tokens.
  extraEnv: [] # Such as HTTPS_PROXY, for its downloads.
  extraVolumes: []
  extraVolumeMounts: []
  adminPort: 2751 # On each node's loopback address.
  resources:
    requests: {cpu: 10m, memory: 32Mi}
  priorityClassName: ""
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{operator: Exists}]

# These four are passed on to davit's config.
cluster:
  namespaces: [] # Limits watches and RBAC rules to these namespaces. Empty means all.
  # namespaceSelector: team=a # Instead, follows the namespaces with these labels, using a ClusterRole.
log: {}
leaderElection: {}
tracing: {}
# Any other key of davit's config, such as `shutdownTimeout` or `admin: {history: 0}`.
config: {}

# Whether an upgrade first runs `davit check` on the new config, in a Job: auto, always or never. With auto it
# does if a plugin from another image has a `config`, which this chart's schema cannot check.
configCheck: auto

crds:
  # A CRD that another release or installer owns is left to it, where Helm can see the cluster.
  install: true

admin:
  port: 8080 # For probes, metrics and the status.

admission:
  port: 9443 # The Pods' port for webhooks. The Service's is always 443.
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

networkPolicy:
  enabled: false
  ingress: [] # If empty, the ports of the host and its listeners are open to any source, and no other port is.
  egress: [] # If empty, egress is not restricted.

serviceAccount:
  annotations: {} # Such as the cloud identity that the host assumes.
  labels: {}

# Each field replaces the chart's, and null removes it. The chart's meet the restricted Pod Security level, and
# name the user 65532 except on OpenShift.
securityContext: {}
containerSecurityContext: {}

extraEnv: []
extraEnvFrom: []
extraVolumes: []
extraVolumeMounts: []

# For clusters whose API server cannot reach Pod addresses. Their ports must then be free on the nodes.
hostNetwork: false
# If empty, the replicas prefer different nodes. A constraint without a labelSelector selects this release's Pods.
topologySpreadConstraints: []
terminationGracePeriodSeconds: 0 # 0 means Kubernetes' default of 30. Keep it above config.shutdownTimeout.

podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
