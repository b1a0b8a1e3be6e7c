# shellcheck shell=bash
# The part of scripts/demo that shows an injected Pod. To be sourced.

inject_a_sidecar() {
  local example=examples/sidecar/job.yaml asks=sidecar.davit.dev/templates=logs
  step "Injecting a sidecar"
  await_output log-tail run probe --image busybox:1.36 --annotations "$asks" --dry-run=server --output yaml
  if [[ -v inside ]]; then
    show kubectl apply -f "$example"
    await Complete job/report
    show kubectl logs job/report --container log-tail
  else
    show kubectl run report --image busybox:1.36 --annotations "$asks"
  fi
  show kubectl get pods --output 'custom-columns=NAME:.metadata.name,SIDECARS:.spec.initContainers[*].name'
}
