{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "davit.name" . | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "davit.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "davit.selector" . | nindent 6 }}
  endpoints:
    # Otherwise Prometheus would rename the `namespace` label of a plugin's series.
    - {port: admin, path: /metrics, honorLabels: true}
{{- end }}
