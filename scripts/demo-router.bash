# shellcheck shell=bash disable=SC2154 # The variables are those of scripts/demo.
# The part of scripts/demo that shows a Sandbox being suspended and resumed behind the router. To be sourced.

# Before the host starts. Sets router_config, an entry for the config's `plugins`.
prepare_the_router() {
  router=127.0.0.1:$(free_port)
  # shellcheck disable=SC2034 # scripts/demo uses it.
  router_config="  router: {config: {auth: none, listen: '$router'}}"
}

# through_router PATH CURL-ARGUMENT...
through_router() {
  echo "\$ curl -H 'X-Sandbox-ID: $notebook' http://$router$*"
  "${inside[@]}" curl --silent --show-error --fail --noproxy '*' -H "X-Sandbox-ID: $notebook" "http://$router$1" "${@:2}" ||
    fail "the Sandbox did not answer through the router"
}

reach_a_sandbox() {
  step "Reaching a claimed Sandbox through the router"
  if [[ ! -v inside ]]; then
    echo "With no node, no server runs in a Pod, so this part is left out."
    return
  fi
  # Nothing here provisions volumes. One is for the claimed Sandbox, and one for the pool's next.
  add_volume notebook-1
  add_volume notebook-2
  await_crd sandboxclaims.extensions.agents.x-k8s.io
  show kubectl apply -f examples/router/notebook.yaml
  await Ready sandboxclaim/notebook
  notebook=$(kubectl get sandboxclaim notebook --output 'jsonpath={.status.sandbox.name}')
  through_router /cgi-bin/add --data written-before-the-suspension
  show kubectl annotate sandboxclaim notebook davit/suspend-after-idle=3s
  await_output 'suspend-after-idle: 3s' get sandbox "$notebook" --output yaml
  # The router has written a time that is a quarter of the template's longer period ahead.
  kubectl annotate sandbox "$notebook" davit/last-activity- >/dev/null
}

# The demo runs other parts between this and reach_a_sandbox, so it need not wait for the Sandbox to be idle.
resume_the_sandbox() {
  [[ -v inside ]] || return 0
  step "Resuming the Sandbox, which has been idle since then, with a request"
  await Suspended "sandbox/$notebook"
  show kubectl get sandbox "$notebook"
  kubectl annotate sandboxclaim notebook davit/suspend-after-idle- >/dev/null
  through_router /notes
  await Ready "sandbox/$notebook"
  show kubectl get sandbox "$notebook"
}
