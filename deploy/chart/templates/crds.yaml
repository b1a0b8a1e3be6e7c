{{- if .Values.crds.install }}
{{- include "davit.findHosts" . }}
{{- /* The CRDs belong to the release, whichever of its hosts runs their plugin. */}}
{{- $crds := list }}
{{- $hostOf := dict }}
{{- range $host := .Hosts }}
  {{- range $name, $plugin := include "davit.plugins" . | fromJson }}
    {{- if not $plugin.movingTo }}
      {{- $needs := include "davit.needsOfPlugin" (list $host $name $plugin) | fromJson }}
      {{- $crds = concat $crds $needs.crds }}
      {{- range $needs.converted }}{{ $_ := set $hostOf . (include "davit.name" $host) }}{{ end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- range $crds }}
{{- $live := lookup .apiVersion .kind "" .metadata.name }}
{{- $owner := list (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $live) (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $live) }}
{{- $ours := or (not $live) (deepEqual $owner (list $.Release.Namespace $.Release.Name)) }}
{{- $name := .metadata.name }}
{{- $served := list }}
{{- $liveServed := list }}
{{- range dig "spec" "versions" list $live }}{{ if .served }}{{ $liveServed = append $liveServed .name }}{{ end }}{{ end }}
{{- range .spec.versions }}
  {{- $served = append $served .name }}
  {{- if and .storage (not $ours) (not (has .name $liveServed)) }}
    {{- fail (printf "%s belongs to another installer and does not serve %s, so nothing would be reconciled. Stop its controller, set the plugin to serve %s too, and apply this chart's CRDs first: `helm template %s CHART --namespace %s --values FILE --show-only templates/crds.yaml | kubectl apply --server-side --force-conflicts --field-manager helm -f -`. For agent-sandbox, follow docs/from-agent-sandbox.md" $name .name (join ", " $liveServed) $.Release.Name $.Release.Namespace) }}
  {{- end }}
{{- end }}
{{- range dig "status" "storedVersions" list $live }}
  {{- if not (has . $served) }}
    {{- fail (printf "%s may still have objects stored as %s. Keep that version on, and migrate them first: read and replace each object, then remove %s from the CRD's status.storedVersions" $name . .) }}
  {{- end }}
{{- end }}
{{- if $ours }}
{{- /*
Server-side apply cannot remove the caBundle, which is the host's, and a caBundle alone is invalid. So a webhook
that is no longer needed stays. With one version it is never called. So does a webhook of another host of the
release, until the plugin's new host is ready and changes it together with the caBundle.
*/}}
{{- $annotations := dig "metadata" "annotations" dict $live }}
{{- $converter := get $annotations "davit/converter" }}
{{- $ofSibling := and (ne $converter (get $hostOf $name)) (eq (get $annotations "davit/release" | default $converter) (include "davit.name" $)) }}
{{- if and (or (not .spec.conversion) $ofSibling) (dig "spec" "conversion" "webhook" "" $live) }}
  {{- $_ := unset $live.spec.conversion.webhook.clientConfig "caBundle" }}
  {{- $_ := set .spec "conversion" $live.spec.conversion }}
{{- end }}
---
apiVersion: {{ .apiVersion }}
kind: {{ .kind }}
metadata:
  name: {{ $name }}
  labels: {{- include "davit.labels" $ | nindent 4 }}
  # Deleting a CRD would delete every object of its kind, so these tell Helm, Argo CD and Flux to keep it.
  annotations: {{ toJson .metadata.annotations }}
spec: {{ toJson .spec }}
{{- end }}
{{- end }}
{{- end }}
