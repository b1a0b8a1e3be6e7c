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
