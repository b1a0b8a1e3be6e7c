# An object of each built-in kind that has a struct, unless the API server makes one itself.
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {empty: ""}, binaryData: {b: /wA=}}
---
{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}, immutable: false}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, automountServiceAccountToken: false}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: a}, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 1}]}]}
---
{apiVersion: v1, kind: Event, metadata: {name: a}, involvedObject: {namespace: default}, eventTime: "2026-01-01T00:00:00.000000Z",
 reportingComponent: a, reportingInstance: a, action: a, reason: a}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 1.5Ti}}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {count/widgets.example.com: 1e3}}}
---
{apiVersion: v1, kind: Node, metadata: {name: a}, spec: {taints: [{key: a, effect: NoSchedule}]}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: a},
 spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /a}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a},
 spec: {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 1Gi}}}}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: a}
    spec: &pod
      containers:
        - {name: a, image: a, stdin: true, resources: {limits: {cpu: 0.5}}, readinessProbe: {httpGet: {port: http}},
           securityContext: {runAsUser: 0, allowPrivilegeEscalation: false}}
      volumes: [{name: a, emptyDir: {}}]
  - {apiVersion: v1, kind: PodTemplate, metadata: {name: a}, template: &template {metadata: {labels: {a: b}}, spec: *pod}}
  - {apiVersion: v1, kind: ReplicationController, metadata: {name: a}, spec: {replicas: 0, template: *template}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: &workload {selector: {matchLabels: {a: b}}, template: *template}}
  - {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: *workload}
  - {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: a}, spec: *workload}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: a}
    spec:
      <<: *workload
      volumeClaimTemplates: [{metadata: {name: b}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  - {apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: &job {backoffLimit: 0, template: {spec: {<<: *pod, restartPolicy: Never}}}}
  - {apiVersion: batch/v1, kind: CronJob, metadata: {name: a}, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
---
{apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: a}, revision: 0, data: {any: [1, {thing: true}]}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a},
 spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {defaultBackend: {service: {name: a, port: {number: 1}}}}}
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: a}, spec: {controller: example.com/a}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: a},
 spec: {podSelector: {}, ingress: [{}, {from: [{namespaceSelector: {}}], ports: [{port: 1}]}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {maxUnavailable: 0, selector: {}}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: a}, spec: {attachRequired: false}}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: []}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: a}, storageClassName: a, capacity: "0"}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: a}, provisioner: a}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: a},
 spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: a}, driverName: a, parameters: {a: b}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}]}
