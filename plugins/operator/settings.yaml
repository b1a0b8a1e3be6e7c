type: object
properties:
  crdNamespaces:
    type: array
    items: {type: string}
    default: []
    description: The namespaces whose Movies may create CRDs with `define`, or "*" for all. A non-empty list adds the RBAC permission to create CRDs.
  maxDefinitions:
    type: integer
    minimum: 0
    default: 64
    description: The most CRDs that Movies may create with `define`, across the cluster.
  maxPlaysMiB:
    type: integer
    minimum: 1
    maximum: 1000000
    default: 64
    description: While the Plays of a namespace total this many MiB of JSON, its Movies start only delete Plays.
  recheckInterval:
    type: string
    format: duration
    default: 30s
    description: How often each Movie's kinds and its ServiceAccount's RBAC permissions are rechecked, from 1s to 45s.
  workers:
    type: integer
    minimum: 1
    maximum: 1000
    default: 16
    description: The most Plays, and the most objects, that are reconciled at once.
