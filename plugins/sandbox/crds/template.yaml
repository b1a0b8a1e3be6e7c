apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sandboxtemplates.extensions.agents.x-k8s.io
spec:
  group: extensions.agents.x-k8s.io
  scope: Namespaced
  names:
    kind: SandboxTemplate
    listKind: SandboxTemplateList
    plural: sandboxtemplates
    singular: sandboxtemplate
    shortNames: [sandboxtemplate]
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: What the Sandboxes of a pool or a claim are made from, and what a claim may add.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [podTemplate]
              properties:
                podTemplate: {$ref: PodTemplate}
                volumeClaimTemplates: {$ref: VolumeClaimTemplates, description: As in a Sandbox.}
                service: {type: boolean, description: As in a Sandbox.}
                networkPolicyManagement:
                  description: Whether the template keeps a NetworkPolicy for its Pods.
                  type: string
                  enum: [Managed, Unmanaged]
                  default: Managed
                networkPolicy:
                  description: That policy's rules. Unset, only the router gets in, and only public addresses are reached.
                  type: object
                  properties:
                    ingress: {$ref: Ingress}
                    egress: {$ref: Egress}
                envVarsInjectionPolicy:
                  description: Whether a claim may add environment variables, or also replace them.
                  type: string
                  enum: [Disallowed, Allowed, Overrides]
                  default: Disallowed
                volumeClaimTemplatesPolicy:
                  description: Whether a claim may add volumes, or also replace them.
                  type: string
                  enum: [Disallowed, Allowed, Overrides]
                  default: Disallowed
