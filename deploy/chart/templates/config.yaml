{{- include "davit.findHosts" . }}
{{- $groups := dict }}
{{- range rest .Hosts }}{{ $_ := set $groups .Group .Overrides }}{{ end }}
{{- range .Hosts }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "davit.metadata" . | nindent 2 }}
  {{- if and $groups (not .Group) }}
  # The next upgrade reads this, to find the groups that plugins are moving out of.
  annotations: {davit/groups: {{ toJson $groups | quote }}}
  {{- end }}
data:
  config.yaml: |
    {{- include "davit.config" . | nindent 4 }}
{{- end }}
