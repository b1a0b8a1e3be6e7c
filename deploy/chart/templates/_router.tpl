{{/*
Fills in the values that follow from enabling the router: its group, the paths of its Secrets, and the settings
with which the sandbox plugin's default NetworkPolicy admits its Pods. A value that the user has set is kept.
*/}}
{{- define "davit.completeRouterValues" -}}
{{- if include "davit.hasRouter" . -}}
  {{- $router := .Values.plugins.router | default dict -}}
  {{- $config := $router.config | default dict -}}
  {{- if not $config.auth -}}
    {{- fail "plugins.router.config.auth is required: set it to none, tokenReview, rbac or scopedToken" -}}
  {{- end -}}
  {{- if and (eq $config.auth "scopedToken") (not $config.secretFile) -}}
    {{- if not $router.secret -}}
      {{- fail "plugins.router.secret: name a Secret that has the signing secret of scoped tokens under the key `secret`" -}}
    {{- end -}}
    {{- $_ := set $config "secretFile" "/etc/davit-secrets/router/secret" -}}
  {{- end -}}
  {{- if and $router.certSecret (not $config.certDir) }}{{ $_ := set $config "certDir" "/etc/davit-certs/router" }}{{ end -}}
  {{- if not (kindIs "string" $router.group) }}{{ $_ := set $router "group" "router" }}{{ end -}}

  {{- if dig "sandbox" "config" "extensions" false (include "davit.plugins" . | fromJson) -}}
    {{- $sandbox := .Values.plugins.sandbox.config -}}
    {{- $pods := include "davit.selector" (dict "Release" .Release "Group" $router.group) | fromYaml -}}
    {{- $defaults := dict "routerNamespace" .Release.Namespace "routerLabels" $pods -}}
    {{- $_ := set $sandbox "templates" (include "davit.override" (list $defaults ($sandbox.templates | default dict)) | fromJson) -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* Prints something if the context's plugins include the router of davit's own image. */}}
{{- define "davit.hasRouter" -}}
{{- $plugins := include "davit.plugins" . | fromJson -}}
{{- if and (hasKey $plugins "router") (not $plugins.router.image) }}true{{ end -}}
{{- end }}
