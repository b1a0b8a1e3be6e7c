# This merge patch derives the CRD's version v1alpha1 from its v1beta1.
additionalPrinterColumns: null
subresources:
  scale:
    specReplicasPath: .spec.replicas
    statusReplicasPath: .status.replicas
    labelSelectorPath: .status.selector
schema:
  openAPIV3Schema:
    properties:
      spec:
        properties:
          operatingMode: null
          replicas:
            description: 0 suspends the Sandbox, and 1 runs it.
            type: integer
            format: int32
            minimum: 0
            maximum: 1
            default: 1
      status:
        properties:
          nodeName: null
          replicas:
            description: 0 while the Sandbox is suspended, else 1.
            type: integer
            format: int32
            minimum: 0
