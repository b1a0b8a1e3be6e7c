{{- include "davit.findHosts" . }}
{{- range .Hosts }}
{{- $policy := .Values.networkPolicy | default dict }}
{{- if $policy.enabled }}
{{- $ports := list (dict "port" "webhooks") (dict "port" "admin") }}
{{- range include "davit.listeners" . | fromJsonArray }}{{ $ports = append $ports (dict "port" .name) }}{{ end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "davit.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "davit.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  {{- /* The API server is not a Pod, and its address is not known here, so by default any source is allowed. */}}
  ingress: {{ $policy.ingress | default (list (dict "ports" $ports)) | toJson }}
  {{- with $policy.egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
{{- end }}
