type: object
properties:
  crdNamespaces:
    type: array
    items: {type: string}
    default: []
    description: The namespaces whose Movies may define kinds, or "*" for all. Naming any adds the right to create CRDs.
  maxDefinitions:
    type: integer
    minimum: 0
    default: 64
    description: No kind is defined once this many have been.
  maxPlaysMiB:
    type: integer
    minimum: 1
    maximum: 1000000
    default: 64
    description: Movies start no Play for a change while the Plays of their namespace come to this much JSON.
  recheckInterval:
    type: string
    format: duration
    default: 30s
    description: How often a Movie's kinds and rights are checked again, from 1s to 45s.
  workers:
    type: integer
    minimum: 1
    maximum: 1000
    default: 16
    description: The most Plays, and the most objects, that are reconciled at once.
