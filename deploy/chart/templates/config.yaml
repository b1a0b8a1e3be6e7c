{{- $name := include "davit.name" . }}
{{- $plugins := dict }}
{{- range $key, $plugin := include "davit.plugins" . | fromJson }}
  {{- $entry := pick $plugin "config" "rights" }}
  {{- if $plugin.image }}{{ $_ := set $entry "path" (printf "/plugins/%s.so" $key) }}{{ end }}
  {{- $_ := set $plugins $key $entry }}
{{- end }}
{{- $admission := dict "service" (dict "namespace" .Release.Namespace "name" $name) }}
{{- if .Values.admission.certSecret }}{{ $_ := set $admission "certDir" "/etc/davit-tls" }}{{ end }}
{{- $cluster := merge (dict "ownedByRoles" true) .Values.cluster }}
{{- $_ := set $cluster "installCRDs" false }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "davit.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- dict "version" 1 "name" $name "cluster" $cluster "leaderElection" .Values.leaderElection "log" .Values.log "admission" $admission "stateDir" "/var/lib/davit" "plugins" $plugins | toPrettyJson | nindent 4 }}
