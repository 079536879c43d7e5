apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Taints and tolerations
  summary: A dedicated pool needs affinity too.
  text: |
    Affinity is a pod choosing nodes. A **taint** is a node turning pods away: with the effect
    `NoSchedule`, it filters out every pod that has no matching **toleration**.

    The ML team pays for two nodes, labelled `pool=ml` and tainted `dedicated=ml:NoSchedule`. Their
    `train` pods tolerate that taint. Everybody else is meant to use the three general nodes.
  question:
    text: Where do the six `train` pods go?
    choices:
      - All to the ML nodes, whose taint they tolerate
      - To the ML nodes first, and elsewhere once those are full
      - Anywhere, general nodes included
      - All to the general nodes
    answer: 3
    explanation: |
      A toleration is a permission, not a wish. It gets the ML nodes through the filter, and earns
      them no points. And did you see where `web` went?
  task: |
    Make the pool truly dedicated: all of `train` inside it, and everything else outside.
  goals:
    - title: All 6 train pods serve in the pool
      serving: {workload: Deployment/train, nodes: {pool: ml}, atLeast: 6}
    - title: All 6 web pods serve outside it
      serving: {workload: Deployment/web, nodes: {pool: general}, atLeast: 6}
  mayChange:
    Deployment: [placement]
  hints:
    - The taint keeps others out. What would keep `train` in?
    - Read the toleration of `web`, which was copied from a logging agent. Which taints match a toleration that has no key?
  solution:
    text: |
      A dedicated pool has three parts: a taint to keep others out, a toleration to let its owners
      in, and a selector or affinity to keep them there.

      `operator: Exists` with no key tolerates **every** taint, including those of cordoned and dead
      nodes. It suits an agent that must run everywhere, and hardly anything else.
    patches:
      - kind: Deployment
        metadata: {name: train}
        spec:
          template:
            spec:
              nodeSelector: {pool: ml}
      - kind: Deployment
        metadata: {name: web}
        spec:
          template:
            spec:
              tolerations: null
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: taints
spec:
  nodeGroups:
    - name: general
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
      labels: {pool: general}
    - name: ml
      zones: [zone-a, zone-b]
      nodesPerZone: 1
      allocatable: {cpu: "8", memory: 32Gi}
      labels: {pool: ml}
      taints:
        - {key: dedicated, value: ml, effect: NoSchedule}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: train
spec:
  replicas: 6
  selector:
    matchLabels: {app: train}
  template:
    metadata:
      labels: {app: train}
    spec:
      containers:
        - name: train
          image: example.com/train:1.0
          resources:
            requests: {cpu: "1", memory: 4Gi}
      tolerations:
        - {key: dedicated, value: ml, effect: NoSchedule}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 6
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
      tolerations:
        - {operator: Exists}
