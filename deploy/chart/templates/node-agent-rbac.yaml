{{- if .Values.nodeAgent.enabled }}
{{- $name := include "davit.agent.name" . }}
{{- $secrets := prepend .Values.nodeAgent.secrets (get .Values.nodeAgent.config "secretName") | compact | uniq }}
{{- /* A rule with no resourceNames would allow every Secret in kube-system. */}}
{{- if and (not $secrets) .Values.nodeAgent.config.agentConfigDir }}
  {{- fail "nodeAgent.secrets: name the Secrets that the file in agentConfigDir refers to" }}
{{- end }}
{{- /* The rules of the enabled jobs, by the kind and the namespace of their role. */}}
{{- $jobRules := dict }}
{{- range .Values.nodeAgent.config.jobs }}
  {{- range $.Files.Get (printf "manifests/nodeagent-%s.yaml" .) | splitList "\n---\n" | rest }}
    {{- $role := fromYaml . }}
    {{- $key := print $role.kind "/" $role.metadata.namespace }}
    {{- $_ := set $jobRules $key (concat (get $jobRules $key | default list) ($role.rules | default list)) }}
  {{- end }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "davit.agent.metadata" . | nindent 2 }}
{{- range .Files.Get "manifests/nodeagent.yaml" | splitList "\n---\n" | rest }}
{{- $role := fromYaml . }}
{{- if $role.rules }}
{{- $more := get $jobRules (print $role.kind "/" $role.metadata.namespace) | default list }}
{{- $_ := set $role "rules" (concat $role.rules $more | uniq) }}
{{- range $role.rules }}
  {{- if has "secrets" .resources }}{{ $_ := set . "resourceNames" $secrets }}{{ end }}
{{- end }}
{{- /* All that it does in no fixed namespace is to record events, and those of a Node are in default. */}}
{{- $namespace := $role.metadata.namespace | default "" | replace "stand-in-watched" "default" }}
{{- range $kind := list $role.kind (print $role.kind "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name | quote }}
  {{- with $namespace }}
  namespace: {{ . }}
  {{- end }}
  labels: {{- include "davit.agent.labels" $ | nindent 4 }}
{{- if eq $kind $role.kind }}
rules: {{- toYaml $role.rules | nindent 2 }}
{{- else }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role.kind }}, name: {{ $name | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name | quote }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
