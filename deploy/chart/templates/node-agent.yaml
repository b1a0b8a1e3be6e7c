{{- if .Values.nodeAgent.enabled }}
{{- $agent := .Values.nodeAgent }}
{{- $name := include "davit.agent.name" . }}
{{- range $key := list "secretName" "kubernetesVersion" }}
  {{- if not (or (get $agent.config $key) $agent.config.agentConfigDir) }}
    {{- fail (printf "nodeAgent.config.%s is required, unless agentConfigDir is set" $key) }}
  {{- end }}
{{- end }}
{{- if not (kindIs "string" (get $agent.config "kubernetesVersion")) }}
  {{- fail "nodeAgent.config.kubernetesVersion: quote it, or 1.30 would become 1.3" }}
{{- end }}
{{- $settings := dict "root" "/host" "systemdAddress" "unix:path=/host/run/systemd/private" "containerdInRoot" true "nodeNameFrom" "NODE_NAME" "selfUnit" "" }}
{{- /* The agent has no default for this under another root, but the Pod is in the node's network. */}}
{{- $jobs := $agent.config.jobs | default list }}
{{- if or (has "health" $jobs) (has "inPlace" $jobs) }}{{ $_ := set $settings "kubeletHealthURL" "http://127.0.0.1:10248/healthz" }}{{ end }}
{{- range $key, $value := $agent.config }}{{ $_ := set $settings $key $value }}{{ end }}
{{- $admin := dict "listen" (printf "127.0.0.1:%d" (int $agent.adminPort)) }}
{{- $config := dict "version" 1 "name" $name "admin" $admin "log" .Values.log "stateDir" "/var/lib/davit" "plugins" (dict "nodeagent" (dict "config" $settings)) | toPrettyJson }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "davit.agent.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "davit.agent.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "davit.agent.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "davit.agent.labels" . | nindent 8 }}
      annotations:
        davit/config-checksum: {{ sha256sum $config | quote }}
    spec:
      serviceAccountName: {{ $name | quote }}
      # The host network gives the agent the node's host name, and lets it reach mirrors as containerd does.
      hostNetwork: true
      # systemd disconnects a client that is not in its PID namespace.
      hostPID: true
      {{- range $field := list "nodeSelector" "priorityClassName" "tolerations" }}
      {{- with get $agent $field }}
      {{ $field }}: {{ toJson . }}
      {{- end }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson . }}
      {{- end }}
      containers:
        - name: davit
          image: {{ include "davit.image" . }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [run, --config, /etc/davit/config.yaml]
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            # This is systemd's default PATH. The agent finds containerd on it, and passes it on to containerd.
            - {name: PATH, value: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
            {{- range $agent.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          livenessProbe:
            httpGet: {host: 127.0.0.1, path: /healthz, port: {{ int $agent.adminPort }}}
            timeoutSeconds: 5
          resources: {{ toJson $agent.resources }}
          securityContext: {privileged: true, runAsUser: 0, runAsGroup: 0, readOnlyRootFilesystem: true}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/davit, readOnly: true}
            - {name: state, mountPath: /var/lib/davit}
            - {name: host, mountPath: /host, mountPropagation: HostToContainer}
            {{- range $agent.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: {{ $name | quote }}}
        - name: state
          emptyDir: {sizeLimit: 16Mi}
        - name: host
          hostPath: {path: /, type: Directory}
        {{- range $agent.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
