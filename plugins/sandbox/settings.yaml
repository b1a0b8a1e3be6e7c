type: object
properties:
  clusterDomain:
    type: string
    format: dns-subdomain
    default: cluster.local
    description: The cluster's DNS domain, which is used in status.serviceFQDN.
  workers:
    type: integer
    minimum: 1
    maximum: 1000
    default: 100
    description: The maximum number of Sandboxes that are reconciled concurrently.
  annotatePodName:
    type: boolean
    default: true
    description: Add the annotation agents.x-k8s.io/pod-name to a Sandbox even if its Pod has the Sandbox's own name. This costs one write for each Sandbox that does not come from a pool.
  v1alpha1:
    type: boolean
    default: false
    description: Also serve the deprecated v1alpha1 API. The API server then calls the conversion webhook on every write.
  defaultProfile:
    type: string
    default: standard
    description: The runtime profile for Pods that name no profile and have no runtimeClassName.
  profiles:
    type: object
    description: Additional runtime profiles, by name. A profile replaces a built-in one of the same name.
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
          description: Annotations to add to the Pod. A value that is exactly $(image), $(os) or $(vmName) is replaced by the Pod's first image, its OS or a name for its VM.
        forbids:
          type: array
          items: {type: string, enum: [runtimeClassName, nodeName]}
          description: Fields that the Pod must not set.
  extensions:
    type: boolean
    default: false
    description: Also run the controllers of SandboxTemplates, SandboxWarmPools and SandboxClaims.
  templates:
    type: object
    properties:
      workers:
        type: integer
        minimum: 1
        maximum: 1000
        default: 16
        description: The maximum number of SandboxTemplates that are reconciled concurrently.
      routerNamespace:
        type: string
        format: dns-label
        default: agent-sandbox-system
        description: The namespace of the router Pods, from which the default NetworkPolicy allows ingress.
      routerLabels:
        type: object
        additionalProperties: {type: string, format: label-value}
        default: {app: sandbox-router}
        description: The labels of the router Pods.
  pools:
    type: object
    properties:
      workers:
        type: integer
        minimum: 1
        maximum: 1000
        default: 16
        description: The maximum number of SandboxWarmPools that are reconciled concurrently.
      maxBatch:
        type: integer
        minimum: 1
        default: 300
        description: The maximum number of Sandboxes that one reconcile of a pool creates or deletes.
      maxReplicas:
        type: integer
        minimum: 0
        default: 10000
        description: A pool with more replicas than this creates no Sandboxes.
      maxSpecMiB:
        type: integer
        minimum: 1
        maximum: 1048576
        default: 64
        description: A pool creates no Sandboxes if its replicas times the size of a Sandbox's spec exceeds this many MiB.
      readinessGrace:
        type: string
        format: duration
        default: 5m
        description: A pooled Sandbox that has not been Ready for this long is replaced.
      unschedulableRecheck:
        type: string
        format: duration
        default: 1m
        description: How often to recheck a pooled Sandbox that is kept past readinessGrace because its Pod is unschedulable.
      evictable:
        type: boolean
        default: true
        description: Mark the Pods of pooled Sandboxes as safe for the cluster autoscaler to evict.
      refillDelay:
        type: string
        format: duration
        default: 0s
        description: Refill a pool only when no Sandbox has left it for this long.
      refillRate:
        type: number
        minimum: 0
        default: 0
        description: The maximum number of Sandboxes that a pool creates in a second. 0 means no limit.
  claims:
    type: object
    properties:
      workers:
        type: integer
        minimum: 1
        maximum: 1000
        default: 50
        description: The maximum number of SandboxClaims that are reconciled concurrently.
      labelDomains:
        type: array
        items: {type: string, format: dns-subdomain}
        default: [sandbox.users.io]
        description: The domains under which a SandboxClaim may set labels on its Pod and its PVCs.
      allowedKeys:
        type: array
        items: {type: string, format: label-key}
        default: []
        description: Labels and annotations that a SandboxClaim may set even if they are reserved or not under labelDomains.
      events:
        type: boolean
        default: true
        description: Record Events for SandboxClaims.
      annotateFirstObserved:
        type: boolean
        default: true
        description: Annotate each SandboxClaim with the time at which the controller first saw it.
