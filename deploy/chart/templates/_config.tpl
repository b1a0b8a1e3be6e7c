{{/* The host's config file, as JSON. */}}
{{- define "davit.config" -}}
{{- $name := include "davit.name" . -}}
{{- $plugins := dict -}}
{{- range $key, $plugin := include "davit.plugins" . | fromJson -}}
  {{- $entry := pick $plugin "config" "rights" "lease" "movingTo" "movingIn" -}}
  {{- if $plugin.image }}{{ $_ := set $entry "path" (printf "/plugins/%s.so" $key) }}{{ end -}}
  {{- $_ := set $plugins $key $entry -}}
{{- end -}}
{{- range $key, $plugin := .Values.plugins -}}
  {{- if not (hasKey $plugins $key) }}{{ $_ := set $plugins $key (pick $plugin "enabled" "lease") }}{{ end -}}
{{- end -}}
{{- $admission := dict "service" (dict "namespace" .Release.Namespace "name" $name) -}}
{{- if .Values.admission.certSecret }}{{ $_ := set $admission "certDir" "/etc/davit-tls" }}{{ end -}}
{{- if and .Values.cluster.namespaces .Values.cluster.namespaceSelector -}}
  {{- fail "cluster.namespaceSelector: set either this or cluster.namespaces, and not both" -}}
{{- end -}}
{{- $cluster := merge (dict "ownedByRoles" true) .Values.cluster -}}
{{- $_ := set $cluster "installCRDs" false -}}
{{- $config := dict "version" 1 "name" $name "cluster" $cluster "leaderElection" .Values.leaderElection "log" .Values.log "admission" $admission "stateDir" "/var/lib/davit" "plugins" $plugins -}}
{{- if .Group }}{{ $_ := set $config "release" (include "davit.name" (omit . "Group")) }}{{ end -}}

{{- /* Defaults are left out, because a changed config replaces the Pods. */ -}}
{{- $ports := include "davit.ports" . | fromJson -}}
{{- if ne (int $ports.webhooks) 9443 }}{{ $_ := set $admission "listen" (printf ":%d" (int $ports.webhooks)) }}{{ end -}}
{{- if ne (int $ports.admin) 8080 }}{{ $_ := set $config "admin" (dict "listen" (printf ":%d" (int $ports.admin))) }}{{ end -}}
{{- with .Values.tracing }}{{ $_ := set $config "tracing" . }}{{ end -}}

{{- /* The chart's other objects depend on these settings, so each has a value of its own. */ -}}
{{- $extra := .Values.config | default dict -}}
{{- range $key, $value := dict "name" "the release's name" "release" "the release's name" "plugins" "plugins" "log" "log" "leaderElection" "leaderElection" "cluster.namespaces" "cluster.namespaces" "cluster.namespaceSelector" "cluster.namespaceSelector" "cluster.installCRDs" "crds.install" "admin.listen" "admin.port" "admission.listen" "admission.port" "admission.service" "the release's name" -}}
  {{- $path := splitList "." $key -}}
  {{- if hasKey (ternary $extra (get $extra (first $path) | default dict) (eq (len $path) 1)) (last $path) -}}
    {{- fail (printf "config.%s: set %s instead" $key $value) -}}
  {{- end -}}
{{- end -}}
{{- mergeOverwrite (deepCopy $config) $extra | toPrettyJson -}}
{{- end }}
