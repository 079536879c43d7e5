apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Priority and preemption
  summary: Who makes way when the cluster is full?
  text: |
    When a pod fits nowhere, the scheduler looks for a node where deleting pods of **lower priority**
    would make room. It takes as few as it can, and the least important. A pod with no
    PriorityClass has priority 0.

    Before priority, though, it tries to spare pods whose disruption budget would be broken.

    This cluster is exactly full. `checkout` is `critical`, `search` is `important`, and `batch` has
    no class, but a budget that allows no disruption. At 1:00, `checkout` goes from 3 pods to 6.
  question:
    text: Whose pods does `checkout` preempt?
    choices:
      - "batch: it has the lowest priority"
      - "search: batch is shielded by its budget"
      - Some of each
      - "Nobody: the new pods are Pending"
    answer: 2
    explanation: |
      Both rank below `checkout`, so both may be taken, and the scheduler first spares those with a
      budget to break. Then the replacements of `search` preempt `batch` in their turn, budget and
      all. The last picture looks fine, but `search` was down for 35 s.
  task: |
    Customers need both `checkout` and `search`, while `batch` can wait. Make room for the rush without
    touching `search`. The budget belongs to another team, and stays.
  goals:
    - title: All 6 checkout pods serve
      serving: {workload: Deployment/checkout, atLeast: 6}
    - title: search never loses a pod
      since: 30s
      serving: {workload: Deployment/search, atLeast: 3}
    - title: batch keeps the room that is left, for 3 pods
      since: 30s
      serving: {workload: Deployment/batch, atLeast: 3}
  mayChange:
    Deployment: [priorityClassName, placement]
    PriorityClass: [anything]
  hints:
    - Step to the first preemption, and click the new `checkout` pod.
    - Outranking `batch` is not enough. Which pods can `checkout` never preempt?
  solution:
    text: |
      A pod never preempts its equals, so with `search` in the class `critical`, only `batch` is left,
      and its budget is broken: for preemption, a budget is a preference, not a promise.

      Giving `search` a budget of its own passes too. With a budget broken either way, priority decides.
    patches:
      - kind: Deployment
        metadata: {name: search}
        spec:
          template:
            spec:
              priorityClassName: critical
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: preemption
spec:
  nodeGroups:
    - name: worker
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
  steps:
    - {at: 1m, scale: {workload: Deployment/checkout, replicas: 6}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: critical
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: important
value: 100
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
spec:
  replicas: 3
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      containers:
        - name: checkout
          image: example.com/checkout:1.0
          resources:
            requests: {cpu: "1", memory: 1Gi}
      priorityClassName: critical
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  replicas: 3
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
            requests: {cpu: "1", memory: 1Gi}
      priorityClassName: important
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: batch
spec:
  replicas: 6
  selector:
    matchLabels: {app: batch}
  template:
    metadata:
      labels: {app: batch}
    spec:
      containers:
        - name: batch
          image: example.com/batch:1.0
          resources:
            requests: {cpu: "1", memory: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: batch
spec:
  maxUnavailable: 0
  selector:
    matchLabels: {app: batch}
