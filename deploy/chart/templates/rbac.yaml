{{- include "davit.findHosts" . }}
{{- range $host := .Hosts }}
{{- $name := include "davit.name" . }}
{{- $needs := include "davit.needs" . | fromJson }}

{{- /* Rules by namespace. Those under "" make the ClusterRole. */}}
{{- $rules := dict "" $needs.cluster .Release.Namespace $needs.own }}
{{- range .Values.cluster.namespaces | default (list "") }}
  {{- $_ := set $rules . (concat (get $rules . | default list) $needs.watched) }}
{{- end }}
{{- range $namespace, $list := $needs.named }}
  {{- $_ := set $rules $namespace (concat (get $rules $namespace | default list) $list) }}
{{- end }}

{{- if get $rules "" }}
  {{- /* So that the host can remove its webhooks after the last plugin that had any is disabled. */}}
  {{- $more := list (dict "apiGroups" (list "admissionregistration.k8s.io") "resources" (list "mutatingwebhookconfigurations" "validatingwebhookconfigurations") "resourceNames" (list $name) "verbs" (list "get" "update" "delete")) }}
  {{- /* For the host's check that no object is stored in a version that it does not serve. */}}
  {{- range $needs.crds }}
    {{- $more = append $more (dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions") "resourceNames" (list .metadata.name) "verbs" (list "get")) }}
  {{- end }}
  {{- $_ := set $rules "" (concat (get $rules "") $more) }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $account := .Values.serviceAccount | default dict }}
  name: {{ $name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "davit.labels" . | fromYaml) ($account.labels | default dict) | toYaml | nindent 4 }}
  {{- with $account.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- range $namespace, $list := $rules }}
{{- if $list }}
{{- $role := ternary "ClusterRole" "Role" (eq $namespace "") }}
{{- range $kind := list $role (print $role "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name | quote }}
  {{- with $namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "davit.labels" $host | nindent 4 }}
{{- if eq $kind $role }}
rules: {{- toYaml $list | nindent 2 }}
{{- else }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: {{ $name | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name | quote }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
