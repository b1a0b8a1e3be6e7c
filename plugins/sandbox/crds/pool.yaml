apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sandboxwarmpools.extensions.agents.x-k8s.io
spec:
  group: extensions.agents.x-k8s.io
  scope: Namespaced
  names:
    kind: SandboxWarmPool
    listKind: SandboxWarmPoolList
    plural: sandboxwarmpools
    singular: sandboxwarmpool
    shortNames: [swp]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: Sandboxes that run ahead of time, for claims to take.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [sandboxTemplateRef]
              properties:
                replicas:
                  description: How many to keep. With 0, every claim starts cold.
                  type: integer
                  format: int32
                  minimum: 0
                  default: 1
                sandboxTemplateRef:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                updateStrategy:
                  type: object
                  properties:
                    type:
                      description: After the template changes, OnReplenish still hands out old members, and Recreate deletes them.
                      type: string
                      enum: [OnReplenish, Recreate]
                      default: OnReplenish
            status:
              type: object
              properties:
                replicas: {type: integer, format: int32, description: Members that are not terminating.}
                readyReplicas: {type: integer, format: int32, description: Those of them that are Ready.}
                selector: {type: string, description: A label selector for the members' Pods.}
                observedGeneration: {type: integer, format: int64, minimum: 0}
