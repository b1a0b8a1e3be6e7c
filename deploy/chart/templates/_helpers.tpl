{{/* The name of the host and of all its objects. */}}
{{- define "davit.name" -}}
{{- .Release.Name | replace "." "-" -}}
{{- end }}

{{- define "davit.selector" -}}
app.kubernetes.io/name: davit
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "davit.labels" -}}
{{ include "davit.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "davit.metadata" -}}
name: {{ include "davit.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "davit.labels" . | nindent 2 }}
{{- end }}

{{- define "davit.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/* The enabled plugins, by name, as JSON. */}}
{{- define "davit.plugins" -}}
{{- $enabled := dict -}}
{{- range $name, $plugin := .Values.plugins -}}
  {{- $plugin = $plugin | default dict -}}
  {{- if dig "enabled" true $plugin }}{{ $_ := set $enabled $name $plugin }}{{ end -}}
{{- end -}}
{{- toJson $enabled -}}
{{- end }}
