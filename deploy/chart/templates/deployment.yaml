{{- include "davit.findHosts" . }}
{{- range $host := .Hosts }}
{{- $name := include "davit.name" . }}
{{- $imported := include "davit.importedPlugins" . | fromJson }}
{{- $ports := include "davit.ports" . | fromJson }}
{{- if eq (int $ports.admin) (int $ports.webhooks) }}{{ fail "admin.port and admission.port must differ" }}{{ end }}
{{- $plugins := include "davit.plugins" . | fromJson }}
{{- $allowsReplicas := or (dig "enabled" true .Values.leaderElection) (and (include "davit.hasRouter" .) (eq (len $plugins) 1)) }}
{{- if and (gt (int .Values.replicas) 1) (not $allowsReplicas) }}
  {{- fail "several replicas would reconcile at once: enable leaderElection, or set replicas to 1" }}
{{- end }}
{{- /* The host reloads the rest. A CRD is unusable until its conversion is served, which should not wait for the kubelet. */}}
{{- $config := include "davit.config" . | fromJson }}
{{- $restarts := list (omit $config "plugins" "log") (omit .Values.log "level") }}
{{- range (include "davit.needs" . | fromJson).crds }}
  {{- if eq (dig "spec" "conversion" "strategy" "" .) "Webhook" }}{{ $restarts = append $restarts .metadata.name }}{{ end }}
{{- end }}
{{- /* Nor should a handover. A host also takes a plugin's webhooks over only once its rollout shows that every Pod has them. */}}
{{- range $key, $plugin := $config.plugins }}
  {{- with pick $plugin "enabled" "movingTo" "movingIn" }}{{ $restarts = append $restarts (dict $key .) }}{{ end }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "davit.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "davit.selector" . | nindent 6 }}
  strategy:
    {{- if $allowsReplicas }}
    type: RollingUpdate
    {{- if .Values.hostNetwork }}
    # A node's ports fit only one Pod, so an extra Pod might find no node to run on.
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
    {{- else }}
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- end }}
    {{- else }}
    type: Recreate
    {{- end }}
  template:
    metadata:
      labels: {{- merge (include "davit.selector" . | fromYaml) (include "davit.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        davit/config-checksum: {{ toJson $restarts | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name | quote }}
      {{- include "davit.podSpec" . | nindent 6 }}
      {{- with .Values.affinity }}
      affinity: {{ toJson . }}
      {{- end }}
      {{- with .Values.terminationGracePeriodSeconds }}
      terminationGracePeriodSeconds: {{ int . }}
      {{- end }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      topologySpreadConstraints:
        {{- range .Values.topologySpreadConstraints | default (list (dict "topologyKey" "kubernetes.io/hostname" "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway")) }}
        - {{ include "davit.override" (list (dict "labelSelector" (dict "matchLabels" (include "davit.selector" $host | fromYaml))) .) }}
        {{- end }}
      containers:
        - name: davit
          {{- include "davit.container" . | nindent 10 }}
          args: [run, --config, /etc/davit/config.yaml]
          {{- with .Values.extraEnv }}
          env: {{ toJson . }}
          {{- end }}
          {{- with .Values.extraEnvFrom }}
          envFrom: {{ toJson . }}
          {{- end }}
          ports:
            - {name: admin, containerPort: {{ int $ports.admin }}}
            - {name: webhooks, containerPort: {{ int $ports.webhooks }}}
            {{- range include "davit.listeners" . | fromJsonArray }}
            - {name: {{ .name | quote }}, containerPort: {{ int .port }}}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          volumeMounts:
            - {name: config, mountPath: /etc/davit, readOnly: true}
            - {name: state, mountPath: /var/lib/davit}
            {{- if $imported }}
            - {name: plugins, mountPath: /plugins, readOnly: true}
            {{- end }}
            {{- if .Values.admission.certSecret }}
            - {name: tls, mountPath: /etc/davit-tls, readOnly: true}
            {{- end }}
            {{- range $key, $plugin := $plugins }}
            {{- if $plugin.secret }}
            - {name: secret-{{ $key }}, mountPath: /etc/davit-secrets/{{ $key }}, readOnly: true}
            {{- end }}
            {{- if $plugin.certSecret }}
            - {name: cert-{{ $key }}, mountPath: /etc/davit-certs/{{ $key }}, readOnly: true}
            {{- end }}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name | quote }}}
        - name: state
          emptyDir: {sizeLimit: 16Mi}
        {{- if $imported }}
        - name: plugins
          emptyDir: {}
        {{- end }}
        {{- with .Values.admission.certSecret }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- range $key, $plugin := $plugins }}
        {{- with $plugin.secret }}
        - name: secret-{{ $key }}
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with $plugin.certSecret }}
        - name: cert-{{ $key }}
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
