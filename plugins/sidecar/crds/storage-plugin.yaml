apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: storageplugins.atomix.io
spec:
  group: atomix.io
  scope: Cluster
  names:
    kind: StoragePlugin
    listKind: StoragePluginList
    plural: storageplugins
    singular: storageplugin
  versions:
    - name: v2beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: The driver images for one kind of store protocol.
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
                  type: object
                  required: [group, kind]
                  properties:
                    group: {type: string}
                    kind: {type: string}
                drivers:
                  type: array
                  items:
                    type: object
                    required: [version, image]
                    properties:
                      version: {type: string}
                      image: {type: string}
                      config:
                        description: Unused.
                        type: object
                        required: [group, kind]
                        properties:
                          group: {type: string}
                          kind: {type: string}
                group: {type: string, description: The older spelling of protocol.group.}
                kind: {type: string, description: The older spelling of protocol.kind.}
                versions:
                  description: The older spelling of drivers.
                  type: array
                  items:
                    type: object
                    required: [name, driver]
                    properties:
                      name: {type: string}
                      driver:
                        type: object
                        required: [image]
                        properties:
                          image: {type: string}
