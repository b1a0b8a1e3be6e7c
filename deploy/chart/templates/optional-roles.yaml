{{- include "davit.findHosts" . }}
{{- $unknown := .Values.optionalRoles | default list }}
{{- range $host := .Hosts }}
{{- $name := include "davit.name" . }}
{{- range $role, $rules := (include "davit.needs" . | fromJson).optional }}
{{- $unknown = without $unknown $role }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "davit.labels" $host | nindent 4 }}
rules: {{- toYaml $rules | nindent 2 }}
{{- if has $role $.Values.optionalRoles }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "davit.labels" $host | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}-{{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name | quote }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
{{- end }}
{{- range $unknown }}{{ fail (printf "optionalRoles: no enabled plugin has the role %s" .) }}{{ end }}
