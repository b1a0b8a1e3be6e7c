apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: plays.core.kuberik.io
spec:
  group: core.kuberik.io
  scope: Namespaced
  names: {kind: Play, listKind: PlayList, plural: plays, singular: play}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.phase}
        - {name: Object, type: string, jsonPath: '.metadata.annotations.core\.kuberik\.io/object'}
        - {name: Duration, type: string, jsonPath: .status.duration}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Message, type: string, jsonPath: .status.message, priority: 1}
      schema:
        openAPIV3Schema:
          description: One run of a pipeline of Jobs.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: What to run. In a Play it cannot be changed.
              type: object
              required: [screenplays]
              properties:
                entry: {type: string, description: The screenplay to run. Default main.}
                input: {type: string, description: JSON text that frames find in /kuberik/input/object.json.}
                screenplays:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      scenes:
                        description: The scenes, which run one after another.
                        type: array
                        items:
                          type: object
                          required: [name, frames]
                          properties:
                            name: {type: string}
                            pass:
                              description: The scene fails, and starts nothing, unless the vars match one of these maps.
                              type: array
                              items: {type: object, additionalProperties: {type: string}}
                            ignoreErrors: {type: boolean, description: Go on even if the scene fails.}
                            ignore_errors: {type: boolean, description: The same as ignoreErrors.}
                            frames:
                              description: The frames, which run in parallel. Each has an action or a story.
                              type: array
                              items:
                                type: object
                                properties:
                                  name: {type: string, description: "Default: its index."}
                                  id: {type: string, description: Not used.}
                                  action:
                                    description: The spec of a Job.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                    x-kubernetes-map-type: atomic
                                  story: {type: string, description: A screenplay to run as this frame.}
                                  copies:
                                    description: How many Jobs to make of the action, up to 256. Each gets FRAME_COPY_INDEX.
                                    type: integer
                                  ignoreErrors: {type: boolean, description: Record a failure as a success.}
                                  skipCondition:
                                    description: The frame is skipped if the vars match one of these maps.
                                    type: array
                                    items: {type: object, additionalProperties: {type: string}}
                vars:
                  description: Each is an environment variable, and a file in /kuberik/vars, in every container.
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      value: {type: string, description: "The value, or with inputRef the one for a missing path."}
                      valueFrom:
                        type: object
                        properties:
                          configMapKeyRef:
                            type: object
                            required: [key]
                            properties: {name: {type: string}, key: {type: string}, optional: {type: boolean}}
                          secretKeyRef:
                            type: object
                            required: [key]
                            properties: {name: {type: string}, key: {type: string}, optional: {type: boolean}}
                          inputRef:
                            type: object
                            required: [gjsonPath]
                            properties:
                              gjsonPath: {type: string, description: "A path in the input, such as spec.ports.0.name."}
                volumeClaimTemplates:
                  description: PVCs that exist while the Play runs. A container mounts one by its name.
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion: {type: string}
                      kind: {type: string}
                      metadata:
                        type: object
                        properties:
                          name: {type: string}
                          labels: {type: object, additionalProperties: {type: string}}
                          annotations: {type: object, additionalProperties: {type: string}}
                      spec: {$ref: PersistentVolumeClaimSpec}
                      status: {type: object, x-kubernetes-preserve-unknown-fields: true, description: Not used.}
            status:
              type: object
              properties:
                phase: {type: string, description: "Created, Running, and then Complete, Failed or Error."}
                reason: {type: string}
                message: {type: string, description: "Why it failed, or what it is waiting for."}
                startTime: {type: string, format: date-time}
                completionTime: {type: string, format: date-time}
                duration: {type: string}
                frames:
                  description: For each frame that has ended, 0 for success or 1 for failure.
                  type: object
                  additionalProperties: {type: integer}
                  x-kubernetes-map-type: atomic
                jobs:
                  description: The Job of each frame that has started one.
                  type: object
                  additionalProperties: {type: string}
                  x-kubernetes-map-type: atomic
                provisionedVolumes:
                  description: The PVC of each template, until the Play ends.
                  type: object
                  additionalProperties: {type: string}
                varsConfigMap: {type: string}
                runner: {type: string, description: The host name of the process that began the Play.}
