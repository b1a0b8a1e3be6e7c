apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stores.atomix.io
spec:
  group: atomix.io
  scope: Namespaced
  names:
    kind: Store
    listKind: StoreList
    plural: stores
    singular: store
  versions:
    - name: v2beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Protocol, type: string, jsonPath: .spec.protocol.kind}
        - {name: Replicas, type: integer, jsonPath: .status.replicas}
        - {name: Partitions, type: integer, jsonPath: .status.partitions}
        - {name: Ready, type: boolean, jsonPath: .status.ready}
      schema:
        openAPIV3Schema:
          description: A database that holds primitives.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              properties:
                protocol:
                  description: The object to create for a storage controller, of a kind that a StoragePlugin names.
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                ready: {type: boolean}
                replicas: {type: integer, format: int32}
                readyReplicas: {type: integer, format: int32}
                partitions: {type: integer, format: int32}
                readyPartitions: {type: integer, format: int32}
                protocol:
                  description: The topology, as the protocol object reports it.
                  type: object
                  properties:
                    revision: {type: integer, format: int64}
                    replicas:
                      type: array
                      items:
                        type: object
                        required: [id, host, port]
                        properties:
                          id: {type: string}
                          nodeId: {type: string}
                          host: {type: string}
                          port: {type: integer, format: int32}
                          extraPorts: {type: object, additionalProperties: {type: integer, format: int32}}
                          ready: {type: boolean}
                    partitions:
                      type: array
                      items:
                        type: object
                        required: [id, replicas]
                        properties:
                          id: {type: integer, minimum: 1}
                          host: {type: string}
                          port: {type: integer, format: int32}
                          replicas: {type: array, items: {type: string}}
                          readReplicas: {type: array, items: {type: string}}
                          ready: {type: boolean}
