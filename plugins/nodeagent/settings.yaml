type: object
required: [secretName, kubernetesVersion]
properties:
  secretName:
    type: string
    format: dns-subdomain
    description: The Secret in kube-system whose osc.yaml is applied.
  kubernetesVersion:
    type: string
    format: label-value
    minLength: 1
    description: Published as a label of the Node. It has no leading v.
  syncPeriod:
    type: string
    format: duration
    default: 10m
    description: The time between passes when nothing happens. At least 1s.
  hostName:
    type: string
    default: ""
    description: Picks the Node, and files that are for one host. Empty means the kernel's.
  nodeName:
    type: string
    format: dns-subdomain
    default: ""
    description: Empty means the Node whose label kubernetes.io/hostname is the host name.
  nodeNameFrom:
    type: string
    default: ""
    description: An environment variable that holds the Node's name, for when nodeName is empty.
  selfUnit:
    type: string
    default: gardener-node-agent.service
    description: The unit that this process runs as. When it changes, the process exits.
  root:
    type: string
    format: path
    default: /
    description: Where the node's files are. Any other than / needs systemdAddress.
  systemdAddress:
    type: string
    default: ""
    description: A D-Bus address, which is direct if it ends in /systemd/private. Empty means the system bus.
  containerdCommand:
    type: string
    minLength: 1
    default: containerd
    description: Asked for its default config and its version.
  containerdInRoot:
    type: boolean
    default: false
    description: Run containerdCommand with root as its root directory.
  drift:
    type: string
    enum: [repair, report, "off"]
    default: repair
    description: What to do when the node no longer matches the applied config.
  driftIgnore:
    type: array
    items: {type: string}
    description: Absolute paths that are not checked for drift.
  dryRun:
    type: boolean
    default: false
    description: Log the plan of each pass, and change nothing.
  rollback:
    type: boolean
    default: false
    description: Undo an update after which a restarted unit fails.
  settleTime:
    type: string
    format: duration
    default: 10s
    description: How long restarted units are watched for rollback. At most 2m.
