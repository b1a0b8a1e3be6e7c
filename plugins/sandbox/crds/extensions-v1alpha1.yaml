# For each kind, this holds the merge patch that derives the CRD's version v1alpha1 from its v1beta1.
SandboxTemplate:
  schema: {openAPIV3Schema: {properties: {spec: {properties: {volumeClaimTemplatesPolicy: null}}}}}
SandboxWarmPool:
  schema:
    openAPIV3Schema:
      properties:
        spec:
          required: [replicas, sandboxTemplateRef]
          properties: {replicas: {default: null}}
        status:
          properties: {observedGeneration: null}
SandboxClaim:
  additionalPrinterColumns: null
  schema:
    openAPIV3Schema:
      properties:
        spec:
          required: [sandboxTemplateRef]
          properties:
            warmPoolRef: null
            volumeClaimTemplates: null
            sandboxTemplateRef:
              type: object
              required: [name]
              properties:
                name: {type: string}
            warmpool:
              description: A pool's name, or "default" or "none".
              type: string
              default: default
