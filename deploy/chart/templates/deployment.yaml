{{- $name := include "davit.name" . }}
{{- $imported := dict }}
{{- range $key, $plugin := include "davit.plugins" . | fromJson }}
  {{- if $plugin.image }}{{ $_ := set $imported $key $plugin }}{{ end }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (not (dig "enabled" true .Values.leaderElection)) }}
  {{- fail "several replicas would reconcile at once: enable leaderElection, or set replicas to 1" }}
{{- end }}
{{- /* The host reloads the rest. A CRD is unusable until its conversion is served, which should not wait for the kubelet. */}}
{{- $config := get (include (print .Template.BasePath "/config.yaml") . | fromYaml).data "config.yaml" | fromJson }}
{{- $restarts := list (omit $config "plugins" "log") (omit .Values.log "level") }}
{{- range (include "davit.needs" . | fromJson).crds }}
  {{- if eq (dig "spec" "conversion" "strategy" "" .) "Webhook" }}{{ $restarts = append $restarts .metadata.name }}{{ end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "davit.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "davit.selector" . | nindent 6 }}
  strategy:
    {{- if dig "enabled" true .Values.leaderElection }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- else }}
    type: Recreate
    {{- end }}
  template:
    metadata:
      labels: {{- merge (include "davit.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        davit/config-checksum: {{ toJson $restarts | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ $name | quote }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      {{- range $field := list "affinity" "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" }}
      {{- with get $.Values $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "davit.selector" . | nindent 14 }}
      {{- with $imported }}
      initContainers:
        {{- range $key, $plugin := . }}
        - name: plugin-{{ $key }}
          image: {{ $plugin.image | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: {{ $plugin.command | default (list "davit" "plugins" $key "--copy-to" "/plugins") | toJson }}
          resources: {{ toJson $.Values.resources }}
          securityContext: {{- include "davit.containerSecurity" $ | nindent 12 }}
          volumeMounts:
            - {name: plugins, mountPath: /plugins}
        {{- end }}
      {{- end }}
      containers:
        - name: davit
          image: {{ include "davit.image" . }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [run, --config, /etc/davit/config.yaml]
          ports:
            - {name: admin, containerPort: 8080}
            - {name: webhooks, containerPort: 9443}
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{ toJson .Values.resources }}
          securityContext: {{- include "davit.containerSecurity" . | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/davit, readOnly: true}
            - {name: state, mountPath: /var/lib/davit}
            {{- if $imported }}
            - {name: plugins, mountPath: /plugins, readOnly: true}
            {{- end }}
            {{- if .Values.admission.certSecret }}
            - {name: tls, mountPath: /etc/davit-tls, readOnly: true}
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
