# With `auth: rbac`, this lets the ServiceAccount "agent" reach every Sandbox of the namespace through the router.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sandbox-client
rules:
  - apiGroups: [agents.x-k8s.io]
    resources: [sandboxes/proxy]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sandbox-client
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sandbox-client}
subjects:
  - {kind: ServiceAccount, name: agent}
