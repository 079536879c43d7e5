apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Filter, then score
  summary: Requests decide where a pod fits, and why one stays Pending.
  text: |
    The scheduler takes one pod at a time, and asks two questions.

    1. **Filter:** which nodes *can* take it? A node is out if the pod's requests do not fit beside
       the requests already there. What the pods really use plays no part.
    2. **Score:** which of those is *best*? By default, emptier nodes score higher, and so do nodes
       with fewer of the pod's siblings.

    If no node passes the filter, the pod stays **Pending**. Step through the run to see each
    node's verdict, and click a pod for the arithmetic.
  question:
    text: |
      Three nodes have 4 CPUs each. `web` asks for 3 × 0.5 and `api` for 4 × 2.5: that is 11.5 of
      the 12 CPUs. How many `api` pods run?
    choices:
      - "4: there is half a CPU to spare"
      - "4, but they are throttled"
      - "3: one is Pending"
      - "0: a Deployment is placed whole or not at all"
    answer: 3
    explanation: |
      A pod must fit on **one** node. Three CPUs are free in the end, but as one on each node, and
      the last pod needs 2.5 in one piece.
  task: |
    A load test shows that an `api` pod needs 1.5 CPUs; the 2.5 was a guess. Get all four running on
    these nodes. Click the workload under **Build**, or edit the **YAML**.
  goals:
    - title: All 4 api pods serve
      serving: {workload: Deployment/api, atLeast: 4}
    - title: Each still requests the 1.5 CPUs that it needs
      requests: {workload: Deployment/api, atLeast: {cpu: 1500m}}
    - title: All 3 web pods serve
      serving: {workload: Deployment/web, atLeast: 3}
  mayChange:
    Deployment/api: [resources, placement]
    Deployment/web: [placement]
  hints:
    - Four pods on three nodes means that some node takes two. How much room has a node beside its `web` pod?
    - A request of 2 CPUs is still too much, since 0.5 + 2 + 2 is more than 4.
  solution:
    text: |
      Anything from `1500m` to `1750m` fits twice beside a `web` pod. A request is a reservation: ask
      for too much, and the cluster is full while its CPUs idle. Ask for too little, and the pod is
      short of CPU when its node is busy.
    patches:
      - kind: Deployment
        metadata: {name: api}
        spec:
          template:
            spec:
              containers:
                - name: api
                  image: example.com/api:1.0
                  resources:
                    requests: {cpu: 1500m, memory: 2Gi}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: filter-then-score
spec:
  nodeGroups:
    - name: worker
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: nginx:1.27
          resources:
            requests: {cpu: 500m, memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 4
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: example.com/api:1.0
          resources:
            requests: {cpu: 2500m, memory: 2Gi}
