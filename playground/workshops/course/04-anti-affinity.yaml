apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Anti-affinity
  summary: The replica that has nowhere to go.
  text: |
    Replicas that share a node die together. The scheduler spreads them a little by default, but
    that is only a score, and a roomy node can outvote it.

    **Anti-affinity** says "not in a domain that has a pod with these labels". Pointed at the pod's
    own labels, and required, it allows at most one replica in each domain.

    `api` has such a rule, by hostname. It ran three replicas happily, and was just scaled to five.
  question:
    text: There are three nodes, and one is huge. Where do the fourth and fifth replica go?
    choices:
      - Both to the huge node
      - To two different nodes
      - "Nowhere: they are Pending"
      - They push two older replicas out
    answer: 3
    explanation: |
      Required anti-affinity knows only "none here" and "some here". Once each node has a replica,
      all are filtered out, however much room they have. The rule caps the replicas at the number of
      nodes.
  task: |
    Run all five, as evenly as three nodes allow. Try simply deleting the rule first, and see what
    the huge node does.
  goals:
    - title: All 5 serve
      serving: {workload: Deployment/api, atLeast: 5}
    - title: At least 3 serve through the loss of any node
      forEach: [huge-zone-a-1, small-zone-b-1, small-zone-c-1]
      steps: [{at: 1m, fail: {node: $each}}]
      since: 1m
      serving: {workload: Deployment/api, atLeast: 3}
    - title: A rule, and not luck, keeps them apart
      keptApart: {workload: Deployment/api, by: [kubernetes.io/hostname, topology.kubernetes.io/zone]}
  mayChange:
    Deployment/api: [placement]
  hints:
    - You want 2, 2 and 1. That takes a rule that can count past one.
    - Preferred anti-affinity takes points off for each matching pod. A topology spread constraint bounds the difference between domains.
  solution:
    text: |
      A spread constraint by hostname with `maxSkew: 1` means "one each, then a second each, and so
      on". Preferred anti-affinity passes here too, but it is a score, and promises nothing.

      Keep required anti-affinity for pods that must never share a node, and then keep a spare node.
    patches:
      - kind: Deployment
        metadata: {name: api}
        spec:
          template:
            spec:
              affinity: null
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: DoNotSchedule
                  labelSelector:
                    matchLabels: {app: api}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: anti-affinity
spec:
  nodeGroups:
    - name: huge
      zones: [zone-a]
      nodesPerZone: 1
      allocatable: {cpu: "32", memory: 128Gi}
    - name: small
      zones: [zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "2", memory: 8Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 5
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
            requests: {cpu: 900m, memory: 3Gi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: api}
