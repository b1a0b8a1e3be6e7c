apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: proxies.sidecar.atomix.io
spec:
  group: sidecar.atomix.io
  scope: Namespaced
  names:
    kind: Proxy
    listKind: ProxyList
    plural: proxies
    singular: proxy
  versions:
    - name: v2beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Pod, type: string, jsonPath: .spec.pod.name}
        - {name: Primitive, type: string, jsonPath: .spec.primitive.name}
        - {name: Read Access, type: boolean, jsonPath: .spec.permissions.read}
        - {name: Write Access, type: boolean, jsonPath: .spec.permissions.write}
        - {name: Ready, type: boolean, jsonPath: .status.ready}
      schema:
        openAPIV3Schema:
          description: One Pod's handle on one Primitive.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [pod, primitive, agent]
              properties:
                pod: {$ref: Reference}
                primitive: {$ref: Reference}
                agent: {$ref: Reference}
                permissions:
                  type: object
                  properties:
                    read: {type: boolean}
                    write: {type: boolean}
                config: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              properties:
                ready: {type: boolean}
                containerID: {type: string, description: The driver that this status is about.}
                brokerContainerID: {type: string, description: The broker that was last told of the primitive.}
