apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Rollouts that deadlock or end skewed
  summary: Old pods count against new ones.
  text: |
    A rolling update runs old and new pods side by side. It may go `maxSurge` over the replicas, and
    `maxUnavailable` under. Both default to 25%; the surge is rounded **up**, and the other **down**.

    Old and new pods carry the same `app` label, so placement rules count them together.

    `gateway` has three replicas on three nodes, with required anti-affinity. `web` has nine, with a
    hard zone spread. Both are restarted at 1:00.
  question:
    text: How does the rollout of `gateway` go?
    choices:
      - One pod at a time, with 3 serving throughout
      - One pod at a time, with a dip to 2
      - It never gets past the first new pod
      - It fails after ten minutes, and rolls back
    answer: 3
    explanation: |
      25% of 3 makes a surge of 1, and 0 unavailable. No old pod may go until the new one is Ready,
      and the new one fits nowhere until an old one goes. After ten minutes the Deployment reports
      `ProgressDeadlineExceeded`, and nothing more happens.
  task: |
    Get `gateway` through its rollout. `web` has a quieter fault, which shows only with some seeds:
    check your answer, and follow the miss.
  goals:
    - title: Both rollouts finish
      finishes: {}
      events: {reason: NewReplicaSetAvailable, workload: Deployment/gateway, atLeast: 1}
      since: 1m
    - title: At least 2 gateway pods serve throughout
      since: 1m
      serving: {workload: Deployment/gateway, atLeast: 2}
    - title: A rule leaves gateway with one pod on each node
      keptApart: {workload: Deployment/gateway, by: [kubernetes.io/hostname, topology.kubernetes.io/zone]}
      spread: {workload: Deployment/gateway, by: kubernetes.io/hostname, maxSkew: 0}
    - title: At least 7 web pods serve throughout
      since: 1m
      serving: {workload: Deployment/web, atLeast: 7}
    - title: A rule leaves web at 3/3/3
      keptApart: {workload: Deployment/web, by: [kubernetes.io/hostname, topology.kubernetes.io/zone]}
      spread: {workload: Deployment/web, by: topology.kubernetes.io/zone, maxSkew: 0}
  mayChange:
    Deployment: [strategy, placement]
  seeds: 10
  hints:
    - Something has to give for `gateway`. May an old pod leave first?
    - Each new `web` pod is placed so that old and new **together** are even. Then the old ones leave.
    - Each revision's pods have their own value of the label `pod-template-hash`. Look at the constraint's `matchLabelKeys`.
  solution:
    text: |
      `maxUnavailable: 1` lets an old `gateway` pod make way. `matchLabelKeys: [pod-template-hash]`
      makes each revision of `web` count only its own pods, so the new ones are even among themselves.

      Anti-affinity takes `matchLabelKeys` too. That frees `gateway` with no dip at all, if an old and
      a new pod may share a node for a moment.
    patches:
      - kind: Deployment
        metadata: {name: gateway}
        spec:
          strategy:
            rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
      - kind: Deployment
        metadata: {name: web}
        spec:
          template:
            spec:
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: topology.kubernetes.io/zone
                  whenUnsatisfiable: DoNotSchedule
                  matchLabelKeys: [pod-template-hash]
                  labelSelector:
                    matchLabels: {app: web}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: rollouts
spec:
  nodeGroups:
    - name: worker
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
  steps:
    - {at: 1m, restart: {workload: Deployment/gateway}}
    - {at: 1m, restart: {workload: Deployment/web}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 3
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway}
    spec:
      containers:
        - name: gateway
          image: example.com/gateway:1.0
          resources:
            requests: {cpu: 500m, memory: 1Gi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: gateway}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 9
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
            requests: {cpu: 250m, memory: 512Mi}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: web}
