apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Protecting the important app in a fleet
  summary: A zone fails and a whole cluster is short of room. Who gives way?
  text: |
    A fleet is many clusters, called **Ships**. An **App** runs on one of them, and DNS leads there.
    Fleet can **move** an App while it serves, or **evict** it, which takes it down.

    The Ship `tokyo` is exactly full, and `osaka` is empty. `pay` and `search` must stay near their
    data, so their `shipSelector` ties them to `tokyo`. `reports` can run anywhere. Their priorities
    are 1000 for `pay`, 100 for `reports` and 0 for `search`.

    At 1:00, `tokyo` loses a zone, and with it one pod of each App.
  question:
    text: When does pay have all 3 pods again?
    choices:
      - "At once: it has the highest priority"
      - After about six minutes, when its new pod preempts another
      - When Fleet has moved reports to osaka
      - Never
    answer: 4
    explanation: |
      An App's priority is for Fleet, which decides App by App, so its pods preempt nothing. And Fleet
      **squeezes** a Ship only when a step or its policy says so. The new pod of `pay` stays Pending,
      next to an empty Ship.
  task: |
    Have Fleet protect `pay` by itself, whichever zone fails. Customers need `search` too, and nobody
    wants `reports` to stop. You may change the FlagShip's squeeze policy and TTL, and any priority.
  goals:
    - title: pay has all 3 pods again by 4:00, whichever zone fails
      forEach: &zones [zone-a, zone-b, zone-c]
      steps: &failure [{at: 1m, fail: {ship: tokyo, zone: $each}}]
      since: 4m
      serving: {workload: Deployment/pay, atLeast: 3}
    - title: search never has fewer than 2 pods serving
      forEach: *zones
      steps: *failure
      since: 30s
      serving: {workload: Deployment/search, atLeast: 2}
    - title: reports never has fewer than 2 pods serving
      forEach: *zones
      steps: *failure
      since: 30s
      serving: {workload: Deployment/reports, atLeast: 2}
  mayChange:
    FlagShip: [squeeze, dnsTtl]
    App: [priority]
  hints:
    - Go to the end, and type `flctl diagnose pay` in the **kubectl** tab.
    - "The chip **squeeze: Manual** under **Build** opens the policy."
    - The least important App gives way first. If it can move nowhere, it is evicted.
  solution:
    text: |
      With `mode: Automatic`, Fleet squeezes `tokyo` a minute after it has lost the room. That alone
      evicts `search`, which ranks lowest and cannot leave, and it is down until `reports` has gone.
      Once `search` outranks `reports`, it is `reports` that gives way: it starts on `osaka`, DNS
      switches, and after the TTL its room is free.

      `evict: false` passes too, as Fleet then passes over an App that cannot move.
    patches:
      - {kind: FlagShip, metadata: {name: flagship}, spec: {squeeze: {mode: Automatic}}}
      - {kind: App, metadata: {name: search}, spec: {priority: 500}}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: squeeze
spec:
  steps:
    - {at: 1m, fail: {ship: tokyo, zone: zone-a}}
---
apiVersion: placement.playground/v1
kind: FlagShip
metadata:
  name: flagship
spec:
  dnsTtl: 60s
  squeeze: {mode: Manual}
---
apiVersion: placement.playground/v1
kind: Ship
metadata:
  name: tokyo
  labels: {region: east}
spec:
  nodeGroups:
    - {zones: [zone-a, zone-b, zone-c], nodesPerZone: 1}
---
apiVersion: placement.playground/v1
kind: Ship
metadata:
  name: osaka
  labels: {region: west}
spec:
  nodeGroups:
    - {zones: [zone-a, zone-b, zone-c], nodesPerZone: 1}
---
apiVersion: placement.playground/v1
kind: App
metadata:
  name: pay
spec:
  replicas: 3
  requests: {cpu: "1", memory: 1Gi}
  priority: 1000
  shipSelector: {region: east}
---
apiVersion: placement.playground/v1
kind: App
metadata:
  name: reports
spec:
  replicas: 3
  requests: {cpu: "2", memory: 1Gi}
  priority: 100
  ship: tokyo
---
apiVersion: placement.playground/v1
kind: App
metadata:
  name: search
spec:
  replicas: 3
  requests: {cpu: "1", memory: 1Gi}
  priority: 0
  shipSelector: {region: east}
