apiVersion: placement.playground/v1
kind: Lesson
spec:
  title: Pod affinity
  summary: Staying near another pod, and what the topology key changes.
  text: |
    Node affinity looks at a node's labels. **Pod affinity** looks at the pods that are already
    there: "put me near a pod with these labels".

    The `topologyKey` says what *near* means. It names a node label, and all nodes with the same
    value form one **domain**. With `kubernetes.io/hostname` each node is a domain by itself; with
    `topology.kubernetes.io/zone` a whole zone is.

    `web` talks to `cache` all the time, and traffic between zones is slow and billed. So somebody
    gave `web` a required affinity to `cache`, by hostname.
  question:
    text: Every pod asks for 1 CPU, and each of the six nodes has 4. How many of the 6 `web` pods run?
    choices:
      - "6: the cache's node first, then its neighbour"
      - "3: what fits beside the cache"
      - "1: one for each cache pod"
      - "0: the cache is not Ready when they are placed"
    answer: 2
    explanation: |
      The domain is a single node, so five of the six are filtered out. The cache counts from the
      moment that it is bound, Ready or not.
  task: |
    Get all six running with no traffic between zones. The cache may land in any zone, and the goals
    are tried with several seeds, so naming a zone will not do.
  goals:
    - title: All 6 web pods serve
      serving: {workload: Deployment/web, atLeast: 6}
    - title: Each is in the cache's zone
      beside: {workload: Deployment/web, of: Deployment/cache, by: topology.kubernetes.io/zone}
  mayChange:
    Deployment/web: [placement]
  hints:
    - The rule points at the right pods. How large is the domain in which it looks for them?
    - Click a node to see its labels. Which one do the two nodes of a zone share?
  solution:
    text: |
      With the zone as the key, both nodes of the cache's zone pass the filter, and `web` follows the
      cache to whichever zone that is.

      Look at what you have built, though: everything is in one zone. In production, run a cache in
      each zone, and the same rule lets `web` use them all.
    patches:
      - kind: Deployment
        metadata: {name: web}
        spec:
          template:
            spec:
              affinity:
                podAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    - topologyKey: topology.kubernetes.io/zone
                      labelSelector:
                        matchLabels: {app: cache}
---
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: pod-affinity
spec:
  nodeGroups:
    - name: worker
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 2
      allocatable: {cpu: "4", memory: 16Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cache
spec:
  replicas: 1
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers:
        - name: cache
          image: redis:7.4
          resources:
            requests: {cpu: "1", memory: 4Gi}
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
            requests: {cpu: "1", memory: 1Gi}
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app: cache}
