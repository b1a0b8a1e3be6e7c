{{/* The name of a host and of all its objects. */}}
{{- define "davit.name" -}}
{{- list .Release.Name .Group | compact | join "-" | replace "." "-" -}}
{{- end }}

{{/*
The main Deployment's selector cannot be changed to exclude the label davit/group. So a group's Pods have another
app.kubernetes.io/name, which keeps that selector, the main Service and the main PodDisruptionBudget from them.
*/}}
{{- define "davit.selector" -}}
app.kubernetes.io/name: {{ if .Group }}davit-group{{ else }}davit{{ end }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- with .Group }}
davit/group: {{ quote . }}
{{- end }}
{{- end }}

{{- define "davit.labels" -}}
app.kubernetes.io/name: davit
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- with .Group }}
davit/group: {{ quote . }}
{{- end }}
{{- end }}

{{- define "davit.metadata" -}}
name: {{ include "davit.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "davit.labels" . | nindent 2 }}
{{- end }}

{{- define "davit.image" -}}
{{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) -}}
{{- list $image .Values.image.digest | compact | join "@" | quote -}}
{{- end }}

{{/*
The ports that the host listens on, as JSON. `helm upgrade --reuse-values` does not add the defaults of newer
values, so every template also has to work without those.
*/}}
{{- define "davit.ports" -}}
{{- dict "admin" (dig "port" 8080 (.Values.admin | default dict)) "webhooks" (dig "port" 9443 .Values.admission) | toJson -}}
{{- end }}

{{/* The node agent's objects are named and labelled apart, so that the Service does not select its Pods. */}}
{{- define "davit.agent.name" -}}
{{ include "davit.name" . }}-nodeagent
{{- end }}

{{- define "davit.agent.selector" -}}
app.kubernetes.io/name: davit-nodeagent
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "davit.agent.labels" -}}
{{ merge (include "davit.agent.selector" . | fromYaml) (include "davit.labels" . | fromYaml) | toYaml }}
{{- end }}

{{- define "davit.agent.metadata" -}}
name: {{ include "davit.agent.name" . | quote }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "davit.agent.labels" . | nindent 2 }}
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

{{/* The enabled plugins that come from other images, by name, as JSON. */}}
{{- define "davit.importedPlugins" -}}
{{- $imported := dict -}}
{{- range $name, $plugin := include "davit.plugins" . | fromJson -}}
  {{- if $plugin.image }}{{ $_ := set $imported $name $plugin }}{{ end -}}
{{- end -}}
{{- toJson $imported -}}
{{- end }}
