{{- include "davit.findHosts" . }}
{{- range $host := .Hosts }}
---
apiVersion: v1
kind: Service
metadata: {{- include "davit.metadata" . | nindent 2 }}
spec:
  selector: {{- include "davit.selector" . | nindent 4 }}
  ports:
    - {name: webhooks, port: 443, targetPort: webhooks}
    - {name: admin, port: 8080, targetPort: admin}
{{- range include "davit.listeners" . | fromJsonArray }}
{{- if .service }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .service | quote }}
  namespace: {{ $host.Release.Namespace | quote }}
  labels: {{- include "davit.labels" $host | nindent 4 }}
spec:
  selector: {{- include "davit.selector" $host | nindent 4 }}
  ports:
    - {name: {{ .name | quote }}, port: {{ int .servicePort }}, targetPort: {{ .name | quote }}}
{{- end }}
{{- end }}
{{- end }}
