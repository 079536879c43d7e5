apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: StatefulSets and zonal volumes
  summary: A disk stays in its zone, and a name is never used twice at once.
  text: |
    A StatefulSet's pod has a name and a disk that outlive it. That brings two rules.

    - A cloud disk is made in the zone where its pod **first** lands, and from then on the pod can
      run only there.
    - There is never a second `db-0`. The new one is made only once the old one is known to be gone.

    `db` has three members, one to a node, and needs two for a quorum. At 2:00, the cloud terminates
    both of zone A's large nodes.
  question:
    text: Zones B and C have three empty nodes between them. What becomes of the members that were in zone A?
    choices:
      - They start in B or C, and their disks follow
      - They start in B or C, with new, empty disks
      - They are Pending until zone A has a node again
    answer: 3
    explanation: |
      Each is made again with its old claim, whose volume is in zone A, so every other node is filtered
      out. Two of the three were there, and the quorum is lost. That was settled in the first seconds,
      when they were first placed.
  task: |
    Keep the quorum through the loss of any zone. Then deal with a smaller mishap: one node hangs, and
    its member should come back on the node next door.
  goals:
    - title: 2 members serve through the loss of any zone
      forEach: [zone-a, zone-b, zone-c]
      steps: [{at: 2m, remove: {zone: $each}}]
      since: 2m
      serving: {workload: StatefulSet/db, atLeast: 2}
    - title: All 3 serve again after a node hangs for good
      forEach: [large-zone-a-1, large-zone-a-2]
      steps: [{at: 2m, fail: {node: $each}}]
      serving: {workload: StatefulSet/db, atLeast: 3}
  mayChange:
    StatefulSet/db: [placement]
    Scenario: [outOfServiceAfter]
  hints:
    - No rule can move a disk, so the members must start in different zones.
    - A hung node cannot confirm that its pod has stopped, so the pod stays Terminating. Somebody has to declare the node dead.
    - "The taint `node.kubernetes.io/out-of-service` does that. To have a health check set it, add `outOfServiceAfter: 5m` to the Scenario's `spec`."
  solution:
    text: |
      Anti-affinity by zone puts one member, and so one disk, in each zone. A lost zone still strands
      its member, but the other two carry on. For a database that already runs, the rule comes too
      late: its data has to be copied.

      The out-of-service taint lets Kubernetes delete the pod and detach its disk. Set it only once the
      machine is really off, or two members may write under one name.
    patches:
      - kind: StatefulSet
        metadata: {name: db}
        spec:
          template:
            spec:
              affinity:
                podAntiAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    - topologyKey: topology.kubernetes.io/zone
                      labelSelector:
                        matchLabels: {app: db}
      - kind: Scenario
        spec: {outOfServiceAfter: 5m}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: zonal-volumes
spec:
  nodeGroups:
    - name: large
      zones: [zone-a]
      nodesPerZone: 2
      allocatable: {cpu: "32", memory: 128Gi}
    - name: small
      zones: [zone-b, zone-c]
      nodesPerZone: 2
      allocatable: {cpu: "4", memory: 16Gi}
  steps:
    - {at: 2m, remove: {zone: zone-a}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: zonal
provisioner: ebs.csi.aws.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  replicas: 3
  serviceName: db
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      containers:
        - name: db
          image: postgres:17
          resources:
            requests: {cpu: "3", memory: 8Gi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: db}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: zonal
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 100Gi}
