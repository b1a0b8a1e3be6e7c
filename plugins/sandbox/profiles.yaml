# These are the built-in runtime profiles. They have the same format as the setting `profiles`.
standard: {}
vk-cocoon:
  nodeSelector: {node.kubernetes.io/instance-type: virtual-node}
  tolerations: [{key: virtual-kubelet.io/provider, operator: Exists, effect: NoSchedule}]
  annotations:
    sandbox.cocoonstack.io/runtime: vk-cocoon
    cocoonset.cocoonstack.io/mode: run
    cocoonset.cocoonstack.io/managed: "true"
    cocoonset.cocoonstack.io/image: $(image)
    cocoonset.cocoonstack.io/os: $(os)
    vm.cocoonstack.io/name: $(vmName)
  forbids: [runtimeClassName, nodeName]
sandboxd:
  nodeSelector: {sandbox.cocoonstack.io/runtime: sandboxd}
  tolerations: [{key: virtual-kubelet.io/provider, operator: Exists, effect: NoSchedule}]
  annotations:
    sandbox.cocoonstack.io/runtime: sandboxd
    sandbox.cocoonstack.io/template: $(image)
  forbids: [runtimeClassName, nodeName]
