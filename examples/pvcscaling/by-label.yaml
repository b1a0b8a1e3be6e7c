# No sidecar and no annotations: every claim labelled tier=queue is read through the kubelets, with inodes and the
# forecast on. It only recommends sizes until dryRun is removed. The host needs its optional role kubelet-stats.
apiVersion: autoscaler.allthatjazzleo/v1alpha1
kind: PodDiskInspector
metadata:
  name: queues
spec:
  sidecarImage: unused
  source: Kubelet
  claimSelector:
    matchLabels: {tier: queue}
  pvcScaling:
    usedSpacePercentage: 80
    usedInodesPercentage: 85
    increaseQuantity: 10%
    minIncrease: 5Gi
    roundUpTo: 1Gi
    cooldown: 6h
    hardMaxSize: 1Ti # Unlike maxSize, no annotation on a Pod or a PVC can lift it.
    forecast: {}
    dryRun: true
