{{/*
The listeners of a host's plugins, as a JSON list. Each has the `name` and `port` of the container's port, and the
`service` and `servicePort` by which clients reach it. A plugin that is moving out of the host has no `service`.
*/}}
{{- define "davit.listeners" -}}
{{- $listeners := list -}}
{{- $ports := include "davit.ports" . | fromJson -}}
{{- $taken := dict (toString (int $ports.admin)) "admin.port" (toString (int $ports.webhooks)) "admission.port" -}}
{{- $names := list "admin" "webhooks" -}}
{{- range $name, $plugin := include "davit.plugins" . | fromJson -}}
  {{- $declared := list -}}
  {{- if $plugin.image -}}
    {{- range dig "declares" "listeners" list $plugin -}}
      {{- $service := printf "%s-%s-svc" (include "davit.name" (omit $ "Group")) .name -}}
      {{- $declared = append $declared (dict "name" .name "port" (int .port) "service" $service "servicePort" (int .port)) -}}
    {{- end -}}
  {{- else if eq $name "router" -}}
    {{- $port := $plugin.config.listen | default ":8888" | toString | splitList ":" | last | int -}}
    {{- if not $port }}{{ fail "plugins.router.config.listen: give an address with a fixed port, such as :8888" }}{{ end -}}
    {{- /* agent-sandbox's clients look for this name and port. */ -}}
    {{- $declared = list (dict "name" "router" "port" $port "service" "sandbox-router-svc" "servicePort" 8080) -}}
  {{- end -}}
  {{- range $listener := $declared -}}
    {{- with get $taken (toString .port) -}}
      {{- fail (printf "plugins.%s: the listener %s has the port %d, which %s also uses. Change one of them" $name $listener.name $listener.port .) -}}
    {{- end -}}
    {{- if has .name $names -}}
      {{- fail (printf "plugins.%s: the listener %s has the name of another port of its Pod" $name .name) -}}
    {{- end -}}
    {{- if gt (len .service) 63 -}}
      {{- fail (printf "plugins.%s: the name of the Service %s is longer than 63 characters" $name .service) -}}
    {{- end -}}
    {{- $_ := set $taken (toString .port) (print "the listener " .name) -}}
    {{- $names = append $names .name -}}
    {{- $listeners = append $listeners (ternary (omit . "service") . (hasKey $plugin "movingTo")) -}}
  {{- end -}}
{{- end -}}
{{- toJson $listeners -}}
{{- end }}
