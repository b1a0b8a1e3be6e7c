# The plugin replaces each `$ref` with that type's schema from sdk/schemas/, keeping the keys beside it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sandboxes.agents.x-k8s.io
spec:
  group: agents.x-k8s.io
  scope: Namespaced
  names:
    kind: Sandbox
    listKind: SandboxList
    plural: sandboxes
    singular: sandbox
    shortNames: [sandbox]
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: ".status.conditions[?(@.type=='Ready')].status"}
        - {name: Reason, type: string, jsonPath: ".status.conditions[?(@.type=='Ready')].reason"}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: One Pod with a stable name and lasting volumes, which can be suspended and can expire.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [podTemplate]
              # The rule is on the spec, because one on the list would not run when the list is added or removed.
              x-kubernetes-validations:
                - rule: >-
                    has(self.volumeClaimTemplates)
                    ? has(oldSelf.volumeClaimTemplates) && self.volumeClaimTemplates == oldSelf.volumeClaimTemplates
                    : !has(oldSelf.volumeClaimTemplates)
                  message: volumeClaimTemplates is immutable
                  fieldPath: .volumeClaimTemplates
              properties:
                podTemplate:
                  type: object
                  required: [spec]
                  properties:
                    metadata:
                      description: Kept in step on the running Pod. Keys under agents.x-k8s.io are skipped.
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      description: The Pod's spec. An edit applies to the next Pod, not to the one that exists.
                      $ref: PodSpec
                      # An atomic spec has one field manager, which halves the API server's work on each write.
                      x-kubernetes-map-type: atomic
                volumeClaimTemplates:
                  description: Each entry is a claim named ENTRY-SANDBOX and a Pod volume named ENTRY. Immutable.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [spec]
                    properties:
                      metadata:
                        type: object
                        properties:
                          name: {type: string}
                          labels: {type: object, additionalProperties: {type: string}}
                          annotations: {type: object, additionalProperties: {type: string}}
                      spec:
                        $ref: PersistentVolumeClaimSpec
                service:
                  description: True makes a headless Service, false deletes it, and unset keeps one that exists.
                  type: boolean
                operatingMode:
                  description: Suspended deletes the Pod, and keeps the claims and the Service.
                  type: string
                  enum: [Running, Suspended]
                  default: Running
                shutdownTime:
                  description: When the Pod and the Service are deleted. Unset means never.
                  type: string
                  format: date-time
                shutdownPolicy:
                  description: Whether the Sandbox and its claims are deleted too at shutdownTime.
                  type: string
                  enum: [Delete, Retain]
                  default: Retain
            status:
              type: object
              properties:
                conditions:
                  description: Ready, Suspended, Finished and PodScheduled.
                  type: array
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string, maxLength: 316}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string, minLength: 1, maxLength: 1024}
                      message: {type: string, maxLength: 32768}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64, minimum: 0}
                service:
                  description: The name of the Service, while the Sandbox owns one.
                  type: string
                serviceFQDN:
                  description: That Service's name in the cluster's DNS.
                  type: string
                selector:
                  description: A label selector for the Pod.
                  type: string
                podIPs:
                  description: The Pod's addresses.
                  type: array
                  items: {type: string}
                nodeName:
                  description: The Pod's node.
                  type: string
