apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bundles.test.example.com}
spec:
  group: test.example.com
  scope: Namespaced
  names: {kind: Bundle, plural: bundles}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                job: {type: boolean, description: "Keeps a Job first, and waits for it."}
                maps: {type: array, items: {type: string}, description: The names of ConfigMaps. One that starts with "throw" throws.}
                mapsFrom: {type: string, description: A ConfigMap whose keys name more ConfigMaps.}
                polite: {type: boolean, description: Keeps the ConfigMaps without force.}
                claim: {type: boolean}
                role: {type: boolean, description: Keeps a ClusterRole that is named after the namespace.}
                texts: {type: object, additionalProperties: {type: string}, description: The stringData of a Secret.}
                size: {$ref: Quantity}
                password: {type: string, description: The first value of a Secret that is kept once and never pruned.}
                echo: {type: boolean, description: Keeps a ConfigMap with the data that it already has.}
                jobSecret: {type: string, description: A Secret whose value goes into the template of the Job.}
                outside: {type: string, description: A URL that is called before the status is written.}
            status:
              type: object
              properties:
                mapCount: {type: integer}
                # These conditions lack two of the standard fields.
                conditions:
                  type: array
                  items:
                    type: object
                    properties: {type: {type: string}, status: {type: string}, reason: {type: string}, message: {type: string}}
