# shellcheck shell=bash disable=SC2154 # The variables are those of scripts/demo.
# The part of scripts/demo that shows an operator written in YAML. To be sourced.

# follow_play RUN: waits for the Play whose name ends so, and shows what it did.
follow_play() {
  local play job
  await_output "-$1"$'($|\n)' get plays --output name
  play=$(kubectl get plays --output name | sed -n "/-$1\$/s|.*/||p")
  await_output Running\|Complete get play "$play" --output 'jsonpath={.status.phase}'
  job=$(kubectl get jobs --selector "core.kuberik.io/play=$play" --output name)
  if [[ ! -v inside ]]; then
    show kubectl get configmap "$play-vars" --output 'jsonpath={.data}{"\n"}'
    kubectl patch "$job" --subresource status --type merge --patch "status:
      startTime: $(date -u +%FT%TZ)
      completionTime: $(date -u +%FT%TZ)
      conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True'}]" >/dev/null
  fi
  await_output Complete get play "$play" --output 'jsonpath={.status.phase}'
  [[ ! -v inside ]] || show kubectl logs "$job"
}

run_an_operator() {
  step "Running an operator that is written in YAML"
  [[ -v inside ]] || echo "With no node its Jobs cannot run, so the demo shows what each is given and reports it complete."
  await_crd movies.core.kuberik.io
  await_crd plays.core.kuberik.io
  # The webhook must answer before a Movie or a Play can be made.
  await_output "tally created" create --dry-run=server -f examples/operator/tally.yaml
  show kubectl apply -f examples/operator/greeter.yaml
  await Ready movie/greeter
  await_crd greetings.extensions.kuberik.io
  show kubectl get movies

  show kubectl apply -f examples/operator/greeting.yaml
  follow_play 1
  show kubectl patch greeting first --type merge --patch 'spec: {who: Grace}'
  follow_play 2
  show kubectl delete greeting first --wait=false
  follow_play delete
  await_output NotFound get greeting first
  show kubectl get plays
}
