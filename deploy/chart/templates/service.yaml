{{- include "davit.findHosts" . }}
{{- range .Hosts }}
---
apiVersion: v1
kind: Service
metadata: {{- include "davit.metadata" . | nindent 2 }}
spec:
  selector: {{- include "davit.selector" . | nindent 4 }}
  ports:
    - {name: webhooks, port: 443, targetPort: webhooks}
    - {name: admin, port: 8080, targetPort: admin}
{{- end }}
