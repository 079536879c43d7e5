apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Zone spread and maxSkew
  summary: Twelve pods go 4/4/4, and 6/6 once a zone is ruled out.
  text: |
    A **topology spread constraint** counts the matching pods in each domain. A node passes if, with
    the new pod, its domain is at most `maxSkew` ahead of the emptiest one:

    `pods here + 1 − fewest anywhere ≤ maxSkew`

    `web` has 12 replicas and one constraint: by zone, with `maxSkew: 1`. Each of the three zones has
    a large node and a small one.
  question:
    text: How do the 12 pods land?
    choices:
      - 4 in each zone, and 2 on each node
      - 4 in each zone, mostly on its large node
      - "5, 4 and 3: a skew of 1 either way"
      - It depends on the seed
    answer: 2
    explanation: |
      No zone can get two ahead, so twelve pods always go 4/4/4. But the constraint says nothing of
      nodes, and writing one of your own **switches off** the default spreading, by node too. Inside
      a zone, the roomier node wins.
  task: |
    First even out the nodes, and see 2 land on each. Then zone C is to be closed: keep `web` out of
    it, and as even as before over what is left.
  goals:
    - title: 6 serve in zone-a
      serving: {workload: Deployment/web, nodes: {topology.kubernetes.io/zone: zone-a}, atLeast: 6}
    - title: 6 serve in zone-b
      serving: {workload: Deployment/web, nodes: {topology.kubernetes.io/zone: zone-b}, atLeast: 6}
    - title: The large nodes carry no more than the small ones
      serving: {workload: Deployment/web, nodes: {size: large}, atMost: 6}
    - title: A rule still spreads web over the zones
      keptApart: {workload: Deployment/web, by: [topology.kubernetes.io/zone]}
  mayChange:
    Deployment/web: [placement]
  hints:
    - A pod can have several constraints, and a node must pass them all. Add one by `kubernetes.io/hostname`.
    - Rule zone C out with required node affinity, and the operator `NotIn`.
  solution:
    text: |
      Two constraints give 6/6, and 3 on each node.

      Why does the empty zone C not hold the others to one pod each? Nodes that the pod's own
      affinity or selector rules out are left out of the count: `nodeAffinityPolicy` is `Honor` by
      default. Set it to `Ignore`, and ten pods are Pending. Taints have the opposite default, which
      is the next lesson.
    patches:
      - kind: Deployment
        metadata: {name: web}
        spec:
          template:
            spec:
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                      - matchExpressions:
                          - {key: topology.kubernetes.io/zone, operator: NotIn, values: [zone-c]}
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: topology.kubernetes.io/zone
                  whenUnsatisfiable: DoNotSchedule
                  labelSelector:
                    matchLabels: {app: web}
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: DoNotSchedule
                  labelSelector:
                    matchLabels: {app: web}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: zone-spread
spec:
  nodeGroups:
    - name: large
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "16", memory: 64Gi}
      labels: {size: large}
    - name: small
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
      labels: {size: small}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 12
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
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: web}
