# Install this file as /etc/davit/nodeagent.yaml. `davit plugins nodeagent` lists the other settings.
version: 1
name: davit-nodeagent
cluster:
  kubeconfig: /etc/davit/kubeconfig
admin:
  listen: 127.0.0.1:2751
plugins:
  nodeagent:
    config:
      secretName: osc-worker
      kubernetesVersion: 1.34.3
      selfUnit: davit-nodeagent.service
