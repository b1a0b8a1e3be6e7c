# A Pod that may read one Map. Apply atomix-protocol.yaml first.
apiVersion: atomix.io/v2beta1
kind: Store
metadata:
  name: db
spec:
  protocol:
    apiVersion: storage.example.com/v1
    kind: ToyProtocol
    spec: {replicas: 1}
---
apiVersion: primitives.atomix.io/v2beta1
kind: Map
metadata:
  name: carts
  labels: {team: shop}
spec:
  store:
    name: db
    config:
      toy: {cacheSize: 100}
---
apiVersion: atomix.io/v2beta1
kind: StorageProfile
metadata:
  name: shop
spec:
  drivers: [toy.storage.example.com]
  selector:
    matchLabels: {team: shop}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: read-carts
rules:
  - {apiGroups: [primitives.atomix.io], resources: [Map], resourceNames: [carts], verbs: [read]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: read-carts
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: read-carts}
subjects:
  - {kind: ServiceAccount, name: shop}
---
apiVersion: v1
kind: Pod
metadata:
  name: shop
  annotations:
    broker.atomix.io/inject: "true"
    storage.atomix.io/profile: shop
spec:
  serviceAccountName: shop
  terminationGracePeriodSeconds: 1
  containers:
    - {name: app, image: "busybox:1.36", command: [sleep, "86400"]}
