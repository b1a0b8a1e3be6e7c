{{- /*
A host that is given an invalid config keeps running with its old one, so the upgrade would succeed and the next
Pod would not start. values.schema.json catches that for the settings of davit's own plugins. This hook catches
it for those of any plugin, before the ConfigMap changes.
*/}}
{{- include "davit.findHosts" . }}
{{- range $host := .Hosts }}
{{- $imported := include "davit.importedPlugins" . | fromJson }}
{{- $wanted := eq (toString .Values.configCheck) "always" }}
{{- range $imported }}
  {{- if and .config (ne (toString $host.Values.configCheck) "never") }}{{ $wanted = true }}{{ end }}
{{- end }}
{{- if $wanted }}
{{- $labels := merge (dict "app.kubernetes.io/name" "davit-config-check") (include "davit.labels" . | fromYaml) .Values.podLabels }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "davit.name" . }}-check
  namespace: {{ .Release.Namespace | quote }}
  labels: {{ toJson $labels }}
  annotations:
    helm.sh/hook: pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {{ toJson $labels }}
      annotations: {{ merge (dict "davit/config" (include "davit.config" .)) .Values.podAnnotations | toJson }}
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      {{- with .Values.affinity.nodeAffinity }}
      affinity: {nodeAffinity: {{ toJson . }}}
      {{- end }}
      {{- include "davit.podSpec" . | nindent 6 }}
      containers:
        - name: check
          {{- include "davit.container" . | nindent 10 }}
          args: [check, --config, /etc/davit/config.yaml]
          volumeMounts:
            - {name: config, mountPath: /etc/davit, readOnly: true}
            - {name: plugins, mountPath: /plugins, readOnly: true}
      volumes:
        - name: config
          downwardAPI:
            items: [{path: config.yaml, fieldRef: {fieldPath: "metadata.annotations['davit/config']"}}]
        - name: plugins
          emptyDir: {}
{{- end }}
{{- end }}
