{{/*
What the enabled plugins need, as JSON:
  crds      CustomResourceDefinitions
  converted the names of those that have a conversion webhook
  own       RBAC rules in the release's namespace
  watched   rules wherever the host watches
  cluster   rules that must be cluster-wide
  named     rules for namespaces that a plugin or its Lease names, by namespace
  optional  rules that are bound only on request, by the name of their role
  webhooks  whether there are any

It is read from manifests/, which scripts/generate-chart fills from `davit manifests` with stand-in names, and
from the `declares` of plugins from other images.
*/}}
{{- define "davit.needs" -}}
{{- $needs := dict "crds" list "converted" list "named" dict "own" list "watched" list "cluster" list "optional" dict "webhooks" false -}}
{{- $files := list -}}
{{- $namespaces := dict "apiGroups" (list "") "resources" (list "namespaces") "verbs" (list "list" "watch") -}}
{{- if .Values.cluster.namespaceSelector }}{{ $_ := set $needs "cluster" (list $namespaces) }}{{ end -}}
{{- range $name, $plugin := include "davit.plugins" . | fromJson -}}
  {{- if $plugin.image -}}
    {{- $files = append $files "any-controller" -}}
    {{- with $plugin.declares -}}
      {{- include "davit.addDeclared" (list $needs .) -}}
      {{- if and .namespaceMetrics (not $.Values.cluster.namespaces) -}}
        {{- $_ := set $needs "cluster" (append $needs.cluster $namespaces | uniq) -}}
      {{- end -}}
    {{- end -}}
    {{- if and (not $plugin.secret) (contains (printf "\"/etc/davit-secrets/%s/" $name) (toJson $plugin.config)) -}}
      {{- fail (printf "plugins.%s.secret: name the Secret that holds the plugin's secret settings" $name) -}}
    {{- end -}}
    {{- if $plugin.webhooks -}}
      {{- $files = append $files "any-webhook" -}}
      {{- /* The webhook behind that file only mutates. */ -}}
      {{- $validating := dict "apiGroups" (list "admissionregistration.k8s.io") "resources" (list "validatingwebhookconfigurations") "verbs" (list "create") -}}
      {{- $_ := set $needs "cluster" (append $needs.cluster $validating | uniq) -}}
    {{- end -}}
  {{- else if eq $name "nodeagent" -}}
    {{- fail "plugins.nodeagent: it runs on every node, so set nodeAgent.enabled instead" -}}
  {{- else -}}
    {{- $file := $name -}}
    {{- if dig "config" "extensions" false $plugin }}{{ $file = print $file "-extensions" }}{{ end -}}
    {{- if dig "config" "v1alpha1" false $plugin }}{{ $file = print $file "-v1alpha1" }}{{ end -}}
    {{- if and (eq $name "sidecar") (dig "config" "atomix" true $plugin) }}{{ $file = print $file "-atomix" }}{{ end -}}
    {{- if dig "config" "crdNamespaces" list $plugin }}{{ $file = print $file "-definitions" }}{{ end -}}
    {{- $auth := dig "config" "auth" "" $plugin -}}
    {{- if has $auth (list "tokenReview" "rbac") }}{{ $file = print $file "-" (kebabcase $auth) }}{{ end -}}
    {{- if not ($.Files.Get (print "manifests/" $file ".yaml")) -}}
      {{- fail (printf "plugins.%s: davit's image has no such plugin; name the image that does" $name) -}}
    {{- end -}}
    {{- $files = append $files $file -}}
    {{- /* SandboxClaims have metric series by namespace. A cluster-wide host watches Namespaces to remove those of deleted ones. */ -}}
    {{- if and (hasPrefix "sandbox-extensions" $file) (not $.Values.cluster.namespaces) -}}
      {{- $_ := set $needs "cluster" (append $needs.cluster $namespaces | uniq) -}}
    {{- end -}}
  {{- end -}}
  {{- range $plugin.rights -}}
    {{- $where := ternary "cluster" "watched" (hasKey . "nonResourceURLs") -}}
    {{- $_ := set $needs $where (append (get $needs $where) .) -}}
  {{- end -}}
{{- end -}}

{{- range $file := uniq $files -}}
  {{- $text := $.Files.Get (print "manifests/" $file ".yaml") -}}
  {{- range splitList "\n---\n" $text | rest -}}
    {{- $object := fromYaml . -}}
    {{- $where := get (dict "stand-in-namespace" "own" "stand-in-watched" "watched") ($object.metadata.namespace | default "") | default "cluster" -}}
    {{- if eq $object.kind "CustomResourceDefinition" -}}
      {{- $_ := set $needs "crds" (append $needs.crds $object) -}}
      {{- if $object.spec.conversion }}{{ $_ := set $needs "converted" (append $needs.converted $object.metadata.name) }}{{ end -}}
    {{- else if dig "metadata" "labels" "davit/optional" "" $object -}}
      {{- $role := get $object.metadata.labels "davit/optional" -}}
      {{- $_ := set $needs.optional $role (concat (get $needs.optional $role | default list) $object.rules) -}}
    {{- else if not (and (hasPrefix "any-" $file) (eq $where "watched")) -}}
      {{- range $object.rules -}}
        {{- $secret := and (eq $where "own") (has "secrets" .resources) -}}
        {{- if $secret }}{{ $_ := set $needs "webhooks" true }}{{ end -}}
        {{- if not (and $secret $.Values.admission.certSecret) -}}
          {{- $_ := set $needs $where (append (get $needs $where) . | uniq) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- range $name, $plugin := .Values.plugins -}}
  {{- if or $plugin.lease $plugin.movingTo $plugin.movingIn -}}
    {{- include "davit.addHandoverRules" (list $ $needs $name $plugin) -}}
  {{- end -}}
{{- end -}}
{{- toJson $needs | replace "stand-in-namespace" .Release.Namespace | replace "stand-in-host" (include "davit.name" .) -}}
{{- end }}

{{/* Takes a list of a host's needs and a plugin's `declares`, and adds the latter to the former. */}}
{{- define "davit.addDeclared" -}}
{{- $needs := first . -}}
{{- $declares := last . -}}
{{- $converted := $declares.conversions | default list -}}
{{- $cluster := $declares.clusterRules | default list -}}
{{- with $converted -}}
  {{- $cluster = append $cluster (dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions") "resourceNames" . "verbs" (list "list" "watch" "patch")) -}}
{{- end -}}
{{- range $key, $more := dict "watched" $declares.rules "cluster" $cluster "converted" $converted -}}
  {{- range $more }}{{ $_ := set $needs $key (append (get $needs $key) .) }}{{ end -}}
{{- end -}}
{{- range $declares.namespaceRules -}}
  {{- $_ := set $needs.named .namespace (concat (get $needs.named .namespace | default list) .rules) -}}
{{- end -}}
{{- range $declares.optionalRoles -}}
  {{- $_ := set $needs.optional .name (concat (get $needs.optional .name | default list) .rules) -}}
{{- end -}}
{{- range $declares.crds -}}
  {{- if has .metadata.name $converted -}}
    {{- $service := dict "namespace" "stand-in-namespace" "name" "stand-in-host" "path" "/convert" "port" 443 -}}
    {{- $_ := set .spec "conversion" (dict "strategy" "Webhook" "webhook" (dict "conversionReviewVersions" (list "v1") "clientConfig" (dict "service" $service))) -}}
  {{- end -}}
  {{- $_ := set $needs "crds" (append $needs.crds .) -}}
{{- end -}}
{{- end }}

{{/* Takes a list of a context, and a plugin's name and values. Prints what that plugin needs just to run. */}}
{{- define "davit.needsOfPlugin" -}}
{{- $context := first . -}}
{{- $plugins := dict (index . 1) (omit (last .) "enabled" "lease" "movingTo" "movingIn") -}}
{{- include "davit.needs" (set (omit $context "Values") "Values" (set (omit $context.Values "plugins") "plugins" $plugins)) -}}
{{- end }}

{{/*
Takes a list of a host's context, its needs, and a plugin's name and values. Adds the rules for taking that plugin
over from another program or host, and for handing it back.
*/}}
{{- define "davit.addHandoverRules" -}}
{{- $needs := index . 1 -}}
{{- $plugin := last . -}}
{{- $host := include "davit.name" (first .) -}}
{{- $own := include "davit.needsOfPlugin" (list (first .) (index . 2) $plugin) | fromJson -}}
{{- $crds := dict "apiGroups" (list "apiextensions.k8s.io") "resources" (list "customresourcedefinitions") -}}
{{- $cluster := list -}}
{{- with $plugin.lease -}}
  {{- $rule := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "resourceNames" (list .name) "verbs" (list "get" "update") -}}
  {{- $_ := set $needs.named .namespace (append (get $needs.named .namespace | default list) $rule | uniq) -}}
  {{- /* These are for restoring conversions, which happens after the plugin is disabled. */ -}}
  {{- with $own.converted -}}
    {{- $cluster = list (merge (dict "verbs" (list "list")) $crds) (merge (dict "verbs" (list "get" "patch") "resourceNames" .) $crds) -}}
  {{- end -}}
  {{- range $plugin.rights -}}
    {{- if has "customresourcedefinitions" (.resources | default list) }}{{ $cluster = append $cluster . }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- if and $own.webhooks $plugin.movingTo -}}
  {{- $cluster = append $cluster (dict "apiGroups" (list "admissionregistration.k8s.io") "resources" (list "mutatingwebhookconfigurations" "validatingwebhookconfigurations") "resourceNames" (list $plugin.movingTo) "verbs" (list "get")) -}}
{{- else if and $own.webhooks $plugin.movingIn -}}
  {{- $_ := set $needs "own" (append $needs.own (dict "apiGroups" (list "apps") "resources" (list "deployments") "resourceNames" (list $host) "verbs" (list "get")) | uniq) -}}
{{- end -}}
{{- $_ := set $needs "cluster" (concat $needs.cluster $cluster | uniq) -}}
{{- end }}
