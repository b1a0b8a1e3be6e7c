# Install this file as /etc/davit/nodeagent.yaml. It is the same on every node of a Gardener cluster, because
# the Secret's name, the Kubernetes version and the tokens come from Gardener's own config file.
version: 1
name: davit-nodeagent
cluster:
  kubeconfig: /var/lib/gardener-node-agent/credentials/kubeconfig
admin:
  listen: 127.0.0.1:2751
# Otherwise davit looks for leftover webhook configurations at each start, which Gardener's authorizer refuses.
admission:
  register: false
plugins:
  nodeagent:
    config:
      agentConfigDir: /var/lib/gardener-node-agent
      jobs: [heartbeat, restart, health, units, tokens, certificate, hostname, secretName, serial, staticPods,
             labels, inPlace]
