# This inspector needs no sidecar and no annotations. It selects every PVC with the label tier=queue in its
# namespace, reads their usage from the kubelets, and also uses inode usage and the forecast. It only recommends
# sizes until you remove dryRun. Bind the optional ClusterRole NAME-kubelet-stats to davit's ServiceAccount first.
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
