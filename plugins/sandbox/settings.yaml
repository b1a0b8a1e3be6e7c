type: object
properties:
  clusterDomain:
    type: string
    format: dns-subdomain
    default: cluster.local
    description: The cluster's DNS domain, for status.serviceFQDN.
  workers:
    type: integer
    minimum: 1
    maximum: 1000
    default: 100
    description: The most Sandboxes that are reconciled at once.
  v1alpha1:
    type: boolean
    default: false
    description: Also serve the deprecated v1alpha1, which costs a conversion call on every write.
  defaultProfile:
    type: string
    default: standard
    description: The runtime profile of a Pod that names none and has no runtimeClassName.
  profiles:
    type: object
    description: Further runtime profiles, by name. One replaces a built-in profile of its name.
    additionalProperties:
      type: object
      properties:
        runtimeClassName: {type: string, format: dns-subdomain}
        nodeSelector: {type: object, additionalProperties: {type: string, format: label-value}}
        tolerations:
          type: array
          items:
            type: object
            properties:
              key: {type: string, format: label-key}
              operator: {type: string, enum: [Equal, Exists]}
              value: {type: string}
              effect: {type: string, enum: [NoSchedule, PreferNoSchedule, NoExecute]}
              tolerationSeconds: {type: integer}
        annotations:
          type: object
          additionalProperties: {type: string}
          description: A value of just $(image), $(os) or $(vmName) stands for the Pod's.
        forbids:
          type: array
          items: {type: string, enum: [runtimeClassName, nodeName]}
          description: Fields that the Pod must not set.
  extensions:
    type: boolean
    default: false
    description: Also run SandboxTemplates, SandboxWarmPools and SandboxClaims.
  templates:
    type: object
    properties:
      workers: {type: integer, minimum: 1, maximum: 1000, default: 1, description: The most that are reconciled at once.}
      routerNamespace:
        type: string
        format: dns-label
        default: agent-sandbox-system
        description: Where the Pods are that the default NetworkPolicy lets in.
      routerLabels:
        type: object
        additionalProperties: {type: string, format: label-value}
        default: {app: sandbox-router}
        description: The labels of those Pods.
  pools:
    type: object
    properties:
      workers: {type: integer, minimum: 1, maximum: 1000, default: 1, description: The most that are reconciled at once.}
      maxBatch: {type: integer, minimum: 1, default: 300, description: The most members made or deleted in one pass.}
      maxReplicas: {type: integer, minimum: 0, default: 10000, description: A pool that asks for more makes no members.}
      maxSpecMiB:
        type: integer
        minimum: 1
        maximum: 1048576
        default: 64
        description: A pool makes no members if its replicas times the size of their spec is more.
      readinessGrace: {type: string, format: duration, default: 5m, description: A member that is older and not Ready is replaced.}
      unschedulableRecheck:
        type: string
        format: duration
        default: 1m
        description: How often to look at such a member that is kept because no node can hold it.
      evictable: {type: boolean, default: true, description: Mark members as safe for the cluster autoscaler to evict.}
      refillDelay: {type: string, format: duration, default: 0s, description: Refill only when no member has left for this long.}
      refillRate: {type: number, minimum: 0, default: 0, description: The most members a pool makes in a second. 0 means no limit.}
  claims:
    type: object
    properties:
      workers: {type: integer, minimum: 1, maximum: 1000, default: 50, description: The most that are reconciled at once.}
      labelDomains:
        type: array
        items: {type: string, format: dns-subdomain}
        default: [sandbox.users.io]
        description: The domains under which a claim may put labels on its Pod and its PVCs.
      allowedKeys:
        type: array
        items: {type: string, format: label-key}
        default: []
        description: Labels and annotations that a claim may set although they are reserved or under no allowed domain.
      events: {type: boolean, default: true, description: Record Events about claims.}
      annotateFirstObserved: {type: boolean, default: true, description: Note on each claim when it was first seen.}
