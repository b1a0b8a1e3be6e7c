# Configures containerd with a pause image, a gVisor runtime and a registry mirror.
# The node must already have a containerd.service.
apiVersion: v1
kind: Secret
metadata: {name: osc-worker, namespace: kube-system}
stringData:
  osc.yaml: |
    apiVersion: extensions.gardener.cloud/v1alpha1
    kind: OperatingSystemConfig
    spec:
      criConfig:
        name: containerd
        cgroupDriver: systemd
        containerd:
          sandboxImage: registry.example/pause:3.10
          plugins:
            - path: [io.containerd.grpc.v1.cri, containerd, runtimes, gvisor]
              values: {runtime_type: io.containerd.runsc.v1}
          registries:
            - upstream: docker.io
              # Add `readinessProbe: true` to write this registry's hosts.toml only after the mirror responds.
              hosts:
                - url: https://mirror.example
