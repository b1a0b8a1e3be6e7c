{{/*
A release has its main host, and one more for each group. This sets `.Hosts` to a list of contexts, one for each
host with the main one first. A context is like the chart's own, except that `.Group` names the group, and that
`.Values` has only that host's plugins and includes the group's overrides.

Helm deletes what an upgrade no longer renders, before the new Pods are ready. So a plugin that changes hosts is
rendered in both, with `movingTo` in the old one and `movingIn` in the new one, and they hand it over themselves.
The next upgrade drops it from the old host, and drops a group that is then empty.

The result is computed once, so that all templates see the cluster in the same state.
*/}}
{{- define "davit.findHosts" -}}
{{- if not (hasKey . "Hosts") -}}
  {{- include "davit.completeRouterValues" . -}}
  {{- $live := include "davit.liveHosts" . | fromJson -}}
  {{- $plugins := dict "" dict -}}
  {{- range $name, $plugin := .Values.plugins -}}
    {{- $plugin = $plugin | default dict -}}
    {{- $group := $plugin.group | default "" -}}
    {{- $entries := dict -}}
    {{- if dig "enabled" true $plugin -}}
      {{- $_ := set $entries $group $plugin -}}
      {{- range include "davit.earlierGroups" (list $ $live $name $plugin) | fromJsonArray -}}
        {{- $_ := set $entries . (set (deepCopy $plugin) "movingTo" (include "davit.name" (dict "Release" $.Release "Group" $group))) -}}
        {{- $_ := set $entries $group (set (deepCopy $plugin) "movingIn" true) -}}
        {{- if not (and (dig "enabled" true $.Values.leaderElection) (dig . "config" "leaderElection" "enabled" true $live)) -}}
          {{- fail (printf "plugins.%s.group: without leaderElection, two hosts would reconcile it at once. Enable that in an earlier upgrade, or disable the plugin in one" $name) -}}
        {{- end -}}
      {{- end -}}
    {{- else if $plugin.lease -}}
      {{- /* Its host still has to release the Lease, and to restore the conversions that it replaced. */ -}}
      {{- $_ := set $entries $group $plugin -}}
    {{- end -}}
    {{- range $host, $entry := $entries -}}
      {{- $_ := set $plugins $host (set (get $plugins $host | default dict) $name $entry) -}}
    {{- end -}}
  {{- end -}}

  {{- $hosts := list -}}
  {{- range $group, $own := $plugins -}}
    {{- $values := set (omit $.Values "plugins") "plugins" $own -}}
    {{- $overrides := dig $group (dig $group "overrides" dict $live) ($.Values.groups | default dict) | default dict -}}
    {{- if $group -}}
      {{- /* The release's certificate is not valid for a group's Service, and its key is not the group's to read. */ -}}
      {{- $_ := set $values "admission" (omit $values.admission "certSecret") -}}
      {{- range $key, $value := $overrides -}}
        {{- if has $key (list "admin" "admission") }}{{ $value = merge dict $value (get $values $key | default dict) }}{{ end -}}
        {{- $_ := set $values $key $value -}}
      {{- end -}}
    {{- end -}}
    {{- $host := dict "Group" $group "Overrides" $overrides "Values" $values "Release" $.Release "Chart" $.Chart "Files" $.Files "Capabilities" $.Capabilities -}}
    {{- if and $group (gt (len (include "davit.name" $host)) 53) -}}
      {{- fail (printf "the group %s: the name %s is longer than 53 characters" $group (include "davit.name" $host)) -}}
    {{- end -}}
    {{- if has $group (list "nodeagent" "kubelet-stats") -}}
      {{- fail (printf "the group %s: the chart uses the name %s for other objects" $group (include "davit.name" $host)) -}}
    {{- end -}}
    {{- $hosts = append $hosts $host -}}
  {{- end -}}
  {{- include "davit.checkLeases" . -}}
  {{- $_ := set . "Hosts" $hosts -}}
{{- end -}}
{{- end }}

{{/* The hosts that the release has in the cluster now, by group, as JSON. Each has its `config` and `overrides`. */}}
{{- define "davit.liveHosts" -}}
{{- $hosts := dict -}}
{{- if .Release.IsUpgrade -}}
  {{- $main := lookup "v1" "ConfigMap" .Release.Namespace (include "davit.name" .) -}}
  {{- range $group, $overrides := set (dig "metadata" "annotations" "davit/groups" "{}" $main | fromJson) "" dict -}}
    {{- $map := lookup "v1" "ConfigMap" $.Release.Namespace (include "davit.name" (dict "Release" $.Release "Group" $group)) -}}
    {{- $_ := set $hosts $group (dict "overrides" $overrides "config" (dig "data" "config.yaml" "{}" $map | fromYaml)) -}}
  {{- end -}}
{{- end -}}
{{- toJson $hosts -}}
{{- end }}

{{/*
Takes a list of the chart's context, the live hosts, and a plugin's name and values. Prints as JSON the other
groups that still run that plugin, with "" for the main host.
*/}}
{{- define "davit.earlierGroups" -}}
{{- $root := index . 0 -}}
{{- $name := index . 2 -}}
{{- $plugin := index . 3 -}}
{{- $groups := list -}}
{{- if kindIs "string" $plugin.previousGroup }}{{ $groups = list $plugin.previousGroup }}{{ end -}}
{{- range $group, $host := index . 1 -}}
  {{- $running := $host.config.plugins | default dict -}}
  {{- $entry := get $running $name | default dict -}}
  {{- $runs := and (hasKey $running $name) (dig "enabled" true $entry) -}}
  {{- if and $runs $entry.movingTo -}}
    {{- $runs = include "davit.stillRegisters" (list $root $host.config.name $name $plugin) -}}
  {{- end -}}
  {{- if $runs }}{{ $groups = append $groups $group }}{{ end -}}
{{- end -}}
{{- /* The router has no webhooks and runs on every replica, so it has nothing to hand over. */ -}}
{{- if and (eq $name "router") (not $plugin.image) }}{{ $groups = list }}{{ end -}}
{{- without (uniq $groups) ($plugin.group | default "") | toJson -}}
{{- end }}

{{/*
Takes a list of the chart's context, a host's name, and a plugin's name and values. Prints something if the API
server still calls that host for the plugin.
*/}}
{{- define "davit.stillRegisters" -}}
{{- $host := index . 1 -}}
{{- $name := index . 2 -}}
{{- $needs := include "davit.needsOfPlugin" (list (first .) $name (last .)) | fromJson -}}
{{- if $needs.webhooks -}}
  {{- range list "MutatingWebhookConfiguration" "ValidatingWebhookConfiguration" -}}
    {{- $plugins := dig "metadata" "annotations" "davit/plugins" "" (lookup "admissionregistration.k8s.io/v1" . "" $host) -}}
    {{- if has $name (splitList "," $plugins) }}{{ . }}{{ end -}}
  {{- end -}}
  {{- range $needs.converted -}}
    {{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" . -}}
    {{- if eq (dig "metadata" "annotations" "davit/converter" "" $crd) $host }}{{ . }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* Fails if plugins of different hosts name the same Lease, since only one host could hold it. */}}
{{- define "davit.checkLeases" -}}
{{- $groups := dict -}}
{{- range $name, $plugin := include "davit.plugins" . | fromJson -}}
  {{- with $plugin.lease -}}
    {{- $lease := print .namespace "/" .name -}}
    {{- $group := $plugin.group | default "" -}}
    {{- if ne (dig $lease $group $groups) $group -}}
      {{- fail (printf "plugins.%s.lease: plugins that share the Lease %s must be in the same group" $name $lease) -}}
    {{- end -}}
    {{- $_ := set $groups $lease $group -}}
  {{- end -}}
{{- end -}}
{{- end }}
