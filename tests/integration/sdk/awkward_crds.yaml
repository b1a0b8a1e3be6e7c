# Names, texts and shapes that a generator of C++ could get wrong.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: awkwards.test.example.com}
spec:
  group: test.example.com
  scope: Cluster
  names: {kind: Awkward, plural: awkwards}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: "*/ }; #error injected\n#error injected )embedded\" )\" \\"
          properties:
            crd: {type: string, description: "A trigraph ends this ??/"}
            Spec: {type: string, description: "\u202e reversed \u2066 \0 \r é"}
            spec:
              type: object
              required: [needed]
              properties:
                template: {type: string}
                class: {type: integer}
                x-y: {type: string}
                x_y: {type: string}
                x.y: {type: string}
                $ref: {type: string}
                3d: {type: boolean}
                errno: {type: string}
                EINVAL: {type: string}
                st_mtime: {type: string}
                linux: {type: string}
                std: {type: string}
                davit: {type: string}
                AwkwardSpec: {type: object, properties: {a: {type: number}}}
                presence_: {type: string}
                list_members: {type: string}
                __proto__: {type: string}
                größe: {type: string}
                "": {type: string}
                'a"); #error injected\': {type: string}
                needed: {type: array, items: {type: string}}
                choice: {type: string, enum: ['"quoted"', 'back\', "??/", ""]}
                codes: {type: integer, enum: [1, 2]}
                maps: {type: object, additionalProperties: {type: object, additionalProperties: {type: array, items: {type: boolean}}}}
                nulls: {type: array, items: {type: string, nullable: true}}
                anything: {x-kubernetes-preserve-unknown-fields: true}
                partly: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: string}}}
                marker: {type: object}
                embedded: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: {type: object, properties: {a: {type: string}}}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: statuses.test.example.com}
spec:
  group: test.example.com
  scope: Namespaced
  names: {kind: Status, plural: statuses}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {status: {type: string}}}}}
    - {name: v0, served: false, storage: false}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: referrers.test.example.com}
spec:
  group: test.example.com
  scope: Namespaced
  names: {kind: Referrer, plural: referrers}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            affinity: {$ref: Affinity}
            condition: {$ref: Condition}
            container: {$ref: Container}
            envFromSource: {$ref: EnvFromSource}
            envVar: {$ref: EnvVar}
            labelSelector: {$ref: LabelSelector}
            localObjectReference: {$ref: LocalObjectReference}
            networkPolicySpec: {$ref: NetworkPolicySpec}
            persistentVolumeClaimSpec: {$ref: PersistentVolumeClaimSpec}
            podSecurityContext: {$ref: PodSecurityContext}
            podSpec: {$ref: PodSpec}
            probe: {$ref: Probe}
            quantity: {$ref: Quantity}
            resourceRequirements: {$ref: ResourceRequirements}
            secretKeySelector: {$ref: SecretKeySelector}
            securityContext: {$ref: SecurityContext}
            toleration: {$ref: Toleration}
            topologySpreadConstraint: {$ref: TopologySpreadConstraint}
            volume: {$ref: Volume}
            volumeMount: {$ref: VolumeMount}
