# The schema of each `$ref: Reference`.
type: object
properties:
  apiVersion: {type: string}
  kind: {type: string}
  namespace: {type: string}
  name: {type: string}
  uid: {type: string}
