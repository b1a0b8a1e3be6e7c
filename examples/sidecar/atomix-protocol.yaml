# A made-up kind of store. A real one comes with its storage controller, which fills in the object's status.
# The host needs RBAC permissions to list, watch and create it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toyprotocols.storage.example.com
spec:
  group: storage.example.com
  scope: Namespaced
  names: {kind: ToyProtocol, plural: toyprotocols}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: atomix.io/v2beta1
kind: StoragePlugin
metadata:
  name: toy.storage.example.com
spec:
  protocol: {group: storage.example.com, kind: ToyProtocol}
  drivers:
    - {version: v1, image: "toy-driver:1"}
