type: object
properties:
  templates:
    type: object
    description: What a Pod can ask for with the annotation sidecar.davit.dev/templates, by name.
    additionalProperties:
      type: object
      properties:
        sidecars:
          type: array
          description: Containers, which are injected as native sidecars.
          items:
            type: object
            required: [name, image]
            additionalProperties: true
            properties:
              name: {type: string, format: dns-label}
              image: {type: string, minLength: 1}
              command: {type: array, items: {type: string}}
              args: {type: array, items: {type: string}}
              env:
                type: array
                items: &variable
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, minLength: 1}
                    value: {type: string}
                    valueFrom: {type: object, additionalProperties: true}
        volumes:
          type: array
          description: Volumes for the Pod.
          items:
            type: object
            required: [name]
            additionalProperties: true
            properties:
              name: {type: string, format: dns-label}
        env:
          type: array
          description: Variables for each of the Pod's own containers.
          items: *variable
        volumeMounts:
          type: array
          description: Mounts for each of the Pod's own containers.
          items:
            type: object
            required: [name, mountPath]
            additionalProperties: true
            properties:
              name: {type: string, format: dns-label}
              mountPath: {type: string, minLength: 1}
  excludeNamespaces:
    type: array
    items: {type: string, format: dns-label}
    description: Namespaces whose Pods are never injected.
  atomix:
    type: boolean
    default: true
    description: Run the Atomix injectors and controllers, and install their CRDs.
  brokerImage:
    type: string
    default: ""
    description: "The Atomix broker's image. Empty: $DEFAULT_BROKER_IMAGE, or else atomix/atomix-broker:latest."
  rpcTimeout:
    type: string
    format: duration
    default: 10s
    description: The deadline of each call to a broker or driver, up to 1m.
