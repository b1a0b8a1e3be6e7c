# shellcheck shell=bash disable=SC2034,SC2154 # The variables are shared with scripts/demo.
# The part of scripts/demo that shows a node being configured. To be sourced.

# Before the host starts. Sets agent_config, an entry for the config's `plugins`, and agent_wrapper, which goes
# before the host's command. The agent never gets this machine's own root or systemd.
prepare_a_scratch_node() {
  local pid='' dry_run=false input
  agent_wrapper=()
  if scripts/private-systemd check 2>&1; then
    # It lives while its input is open, and so not longer than this script.
    mkfifo "$dir/systemd.in" "$dir/systemd.out"
    setsid setpriv --pdeathsig TERM scripts/private-systemd up <"$dir/systemd.in" >"$dir/systemd.out" 2>"$dir/systemd.log" &
    parts+=($!)
    exec {input}>"$dir/systemd.in"
    read -r pid <"$dir/systemd.out" || true
  fi
  if [[ -n $pid ]]; then
    scratch=/proc/$pid/root
    agent_wrapper=(nsenter --target "$pid" --user --preserve-credentials --pid setpriv --pdeathsig KILL)
  else
    scratch=$dir/scratch
    dry_run=true
    mkdir "$scratch"
  fi
  agent_config="  nodeagent: {config: {secretName: osc-worker, kubernetesVersion: '1.34', hostName: scratch,
    dryRun: $dry_run, root: '$scratch', systemdAddress: 'unix:path=$scratch/run/systemd/private'}}"
}

# await_line PATTERN FILE
await_line() {
  local deadline=$((SECONDS + 90))
  until grep --quiet --no-messages "$1" "$2"; do
    ((SECONDS < deadline)) || fail "$2 does not show $1 after 90 s"
    sleep 0.2
  done
}

configure_a_node() {
  step "Configuring a scratch node"
  kubectl create -f - >/dev/null <<EOF
apiVersion: v1
kind: Node
metadata: {name: scratch, labels: {kubernetes.io/hostname: scratch}}
spec: {unschedulable: true}
EOF
  if [[ ! -v agent_wrapper ]]; then
    echo "No private systemd can run here, so the agent only plans: this is a dry run on an empty directory."
    show kubectl apply -f examples/nodeagent/greeter.yaml
    await_line 'dry run' "$dir/davit.log"
    sed -n '/dry run/{s/.* plan=//p;q}' "$dir/davit.log" | jq --raw-output 'fromjson[] | "  \(.action) \(.target)"'
    return
  fi
  echo "It has a real systemd of its own, on a root in memory."
  show kubectl apply -f examples/nodeagent/greeter.yaml
  await_line hello "$scratch/var/greeter.log"
  await_output OSCApplied events --for node/scratch
  show kubectl apply -f examples/nodeagent/greeter-update.yaml
  await_line goodbye "$scratch/var/greeter.log"
  await_output 'OSCApplied.*OSCApplied' events --for node/scratch
  show cat "$scratch/var/greeter.log"
  show kubectl events --for node/scratch --types Normal
}
