# The plugin also makes the CRDs of Counter, Map and the other typed kinds from this one.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: primitives.atomix.io
spec:
  group: atomix.io
  scope: Namespaced
  names:
    kind: Primitive
    listKind: PrimitiveList
    plural: primitives
    singular: primitive
  versions:
    - name: v2beta1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Type, type: string, jsonPath: .spec.type}
        - {name: Store, type: string, jsonPath: .spec.store.name}
      schema:
        openAPIV3Schema:
          description: A named map, lock or the like in a Store.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [type, store]
              properties:
                type: {type: string}
                store:
                  type: object
                  properties:
                    name: {type: string}
                    namespace: {type: string, description: By default that of this object.}
                    config:
                      description: Settings for drivers, by the StoragePlugin's name or its part before the first dot.
                      type: object
                      additionalProperties: {type: object, x-kubernetes-preserve-unknown-fields: true}
