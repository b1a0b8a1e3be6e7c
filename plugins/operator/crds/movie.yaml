apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: movies.core.kuberik.io
spec:
  group: core.kuberik.io
  scope: Namespaced
  names: {kind: Movie, listKind: MovieList, plural: movies, singular: movie}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
        - {name: Kinds, type: string, jsonPath: .status.kinds}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
      schema:
        openAPIV3Schema:
          description: An operator, which runs a Play for each change to an object of the kinds that it names.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [template]
              properties:
                serviceAccountName:
                  description: The ServiceAccount whose RBAC permissions limit the Movie. Frames run as it unless they name another.
                  type: string
                  default: default
                maxConcurrentPlays: {type: integer, format: int32, minimum: 1, default: 10}
                successfulJobsHistoryLimit:
                  description: How many complete Plays to keep, beside the newest of each object.
                  type: integer
                  format: int32
                  minimum: 0
                  default: 3
                failedJobsHistoryLimit:
                  description: How many failed Plays to keep, beside the newest of each object.
                  type: integer
                  format: int32
                  minimum: 0
                  default: 1
                operates:
                  description: The kinds to watch, in the Movie's own namespace.
                  type: array
                  items:
                    type: object
                    required: [apiVersion, kind]
                    properties:
                      apiVersion: {type: string}
                      kind: {type: string}
                      define: {type: boolean, description: Create the CRD if it is missing. Only for extensions.kuberik.io.}
                      plural: {type: string, description: "Of a defined kind. Default: the kind in lower case, and s."}
                      screenplay: {type: string, description: What to run for a change. Default main.}
                      onDelete: {type: string, description: The screenplay to run before an object is deleted.}
                      writeStatus: {type: boolean, description: "Report in the object's status. Default: as define."}
                      selector:
                        type: object
                        x-kubernetes-map-type: atomic
                        properties:
                          matchLabels: {type: object, additionalProperties: {type: string}}
                          matchExpressions:
                            type: array
                            items:
                              type: object
                              required: [key, operator]
                              properties:
                                key: {type: string}
                                operator: {type: string}
                                values: {type: array, items: {type: string}}
                template:
                  type: object
                  required: [spec]
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec: {$ref: PlaySpec}
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
                kinds: {type: string, description: The kinds that it operates.}
                finalizes:
                  description: The kinds whose objects may carry the Movie's finalizer.
                  type: array
                  items:
                    type: object
                    properties: {apiVersion: {type: string}, kind: {type: string}}
                conditions:
                  type: array
                  items: {$ref: Condition}
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
