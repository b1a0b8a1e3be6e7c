apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: webapps.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: WebApp, listKind: WebAppList, plural: webapps, singular: webapp}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          type: object
          description: A web application, with a Deployment, a Service and perhaps an Ingress.
          required: [spec]
          properties:
            spec:
              type: object
              required: [image]
              properties:
                image: {type: string}
                port: {type: integer, format: int32, minimum: 1, maximum: 65535, default: 8080}
                replicas: {type: integer, format: int32, minimum: 0, description: Leave this out to use an autoscaler.}
                config:
                  type: object
                  description: Environment variables.
                  additionalProperties: {type: string}
                secretName: {type: string, description: A Secret with more environment variables. The default is the WebApp's name.}
                resources: {$ref: ResourceRequirements}
                ingress:
                  type: object
                  required: [host]
                  properties:
                    host: {type: string}
            status:
              type: object
              properties:
                readyReplicas: {type: integer, format: int32}
                registered: {type: boolean, description: Whether the catalog lists the application.}
                observedGeneration: {type: integer, format: int64}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items: {$ref: Condition}
