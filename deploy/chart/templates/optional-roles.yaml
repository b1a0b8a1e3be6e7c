{{- $host := include "davit.name" . }}
{{- $roles := (include "davit.needs" . | fromJson).optional }}
{{- range .Values.optionalRoles }}
  {{- if not (hasKey $roles .) }}{{ fail (printf "optionalRoles: no enabled plugin has the role %s" .) }}{{ end }}
{{- end }}
{{- range $role, $rules := $roles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $host }}-{{ $role }}
  labels: {{- include "davit.labels" $ | nindent 4 }}
rules: {{- toYaml $rules | nindent 2 }}
{{- if has $role $.Values.optionalRoles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $host }}-{{ $role }}
  labels: {{- include "davit.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $host }}-{{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $host | quote }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
