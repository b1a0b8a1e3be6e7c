{{- /*
RBAC cannot limit a patch to one field, and whoever may patch a Sandbox can change what it runs. This policy lets
the router's ServiceAccount change only the annotation davit/last-activity. A host that also runs the sandbox
plugin needs to change more, and so has no policy.
*/}}
{{- include "davit.findHosts" . }}
{{- range .Hosts }}
{{- $plugins := include "davit.plugins" . | fromJson }}
{{- if and (include "davit.hasRouter" .) (not (hasKey $plugins "sandbox")) (dig "router" "admissionPolicy" true $plugins) }}
{{- $host := include "davit.name" . }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $host | quote }}
  labels: {{- include "davit.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [agents.x-k8s.io], apiVersions: ["*"], resources: [sandboxes], operations: [UPDATE]}
  matchConditions:
    - name: is-router
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ $host }}"
  variables:
    - {name: before, expression: "dyn(oldObject.metadata).?annotations.orValue({})"}
    - {name: after, expression: "dyn(object.metadata).?annotations.orValue({})"}
  validations:
    - expression: object.spec == oldObject.spec
      reason: Forbidden
      message: the router may not change a Sandbox's spec
    {{- range list "labels" "ownerReferences" "finalizers" "generateName" }}
    - expression: dyn(object.metadata).?{{ . }} == dyn(oldObject.metadata).?{{ . }}
      reason: Forbidden
      message: the router may not change a Sandbox's {{ . }}
    {{- end }}
    - expression: >-
        variables.before.all(key, key in variables.after) &&
        variables.after.all(key, key == "davit/last-activity" ||
          (key in variables.before && variables.before[key] == variables.after[key]))
      reason: Forbidden
      message: the router may only set the annotation davit/last-activity
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $host | quote }}
  labels: {{- include "davit.labels" . | nindent 4 }}
spec:
  policyName: {{ $host | quote }}
  validationActions: [Deny]
{{- end }}
{{- end }}
