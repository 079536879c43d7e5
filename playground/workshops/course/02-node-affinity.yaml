apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Choosing nodes
  summary: nodeSelector, and node affinity both required and preferred.
  text: |
    Nodes have labels, and a pod has three ways to ask for them.

    - `nodeSelector` is a filter: every label must match exactly.
    - **Required** node affinity is a filter too, but it can say `In`, `NotIn` and `Exists`.
    - **Preferred** node affinity is a score. It adds points to the nodes that match, and rules
      none out.

    This cluster has one node with `disk=nvme`, one with `disk=ssd`, and three with `disk=hdd`. Set
    **Group by** to `disk` to see them so.
  question:
    text: |
      `search` has six pods of 1 CPU, and `nodeSelector: {disk: nvme}`. The NVMe node has 4 CPUs.
      Where do the last two go?
    choices:
      - To the SSD node, as the next best
      - To the emptiest nodes
      - To the NVMe node all the same
      - "Nowhere: they are Pending"
    answer: 4
    explanation: |
      A filter has no second choice. Four nodes stand empty, and the scheduler does not even score
      them.
  task: |
    `search` is fastest on NVMe, fine on SSD, and useless on spinning disks. Say exactly that.
  goals:
    - title: All 6 serve
      serving: {workload: Deployment/search, atLeast: 6}
    - title: The NVMe node is filled, with 4
      serving: {workload: Deployment/search, nodes: {disk: nvme}, atLeast: 4}
    - title: None lands on hdd, even when scaled to 10
      steps: [{at: 1m, scale: {workload: Deployment/search, replicas: 10}}]
      serving: {workload: Deployment/search, nodes: {disk: hdd}, atMost: 0}
  mayChange:
    Deployment/search: [placement]
  hints:
    - There are two wishes here, a "never" and a "rather". One needs a filter and the other a score.
    - A `nodeSelector` holds in addition to any affinity, so it has to go.
    - Require `disk In (nvme, ssd)`, and prefer `disk In (nvme)`.
  solution:
    text: |
      The required term draws the line, and the preferred term ranks the nodes inside it. Requiring
      `disk NotIn (hdd)` passes too, but would also admit a node with no `disk` label.

      A preference is one score among several. Click the fourth pod: spreading nearly outvotes it.
      Both kinds end in `IgnoredDuringExecution`, so relabelling a node later moves no pod.
    patches:
      - kind: Deployment
        metadata: {name: search}
        spec:
          template:
            spec:
              nodeSelector: null
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                      - matchExpressions:
                          - {key: disk, operator: In, values: [nvme, ssd]}
                  preferredDuringSchedulingIgnoredDuringExecution:
                    - weight: 100
                      preference:
                        matchExpressions:
                          - {key: disk, operator: In, values: [nvme]}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: node-affinity
spec:
  nodeGroups:
    - name: nvme
      zones: [zone-a]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
      labels: {disk: nvme}
    - name: ssd
      zones: [zone-b]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
      labels: {disk: ssd}
    - name: hdd
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
      labels: {disk: hdd}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  replicas: 6
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: search
          image: example.com/search:1.0
          resources:
            requests: {cpu: "1", memory: 2Gi}
      nodeSelector: {disk: nvme}
