# containerd gets a pause image, a gVisor runtime and a mirror. The node must have a containerd.service.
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
              # With `readinessProbe: true`, its hosts.toml is written only once the mirror answers.
              hosts:
                - url: https://mirror.example
