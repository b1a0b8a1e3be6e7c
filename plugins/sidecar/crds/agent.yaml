apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: agents.sidecar.atomix.io
spec:
  group: sidecar.atomix.io
  scope: Namespaced
  names:
    kind: Agent
    listKind: AgentList
    plural: agents
    singular: agent
  versions:
    - name: v2beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Pod, type: string, jsonPath: .spec.pod.name}
        - {name: Store, type: string, jsonPath: .spec.store.name}
        - {name: Ready, type: boolean, jsonPath: .status.ready}
      schema:
        openAPIV3Schema:
          description: A listener in a Pod's driver, for one Store.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [port, pod, store]
              properties:
                port: {type: integer, format: int32, minimum: 1, maximum: 65535}
                pod: {$ref: Reference}
                store: {$ref: Reference}
            status:
              type: object
              properties:
                ready: {type: boolean}
                revision: {type: integer, format: int64, description: Of the topology that the driver was last given.}
                containerID: {type: string, description: The driver that this status is about.}
