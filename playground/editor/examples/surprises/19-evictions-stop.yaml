# Evictions stop
# Three of a small zone's four nodes fail. The node controller suspects the network, and evicts nothing.
# Remedy: It is by design. Remove the nodes once you know that they are dead.
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: evictions-stop
spec:
  nodeGroups:
    - name: worker
      zones: [zone-a, zone-b]
      nodesPerZone: 4
      allocatable: {cpu: "4", memory: 16Gi}
  until: 1h
  steps:
    - {at: 1m, fail: {node: worker-zone-a-1}}
    - {at: 1m, fail: {node: worker-zone-a-2}}
    - {at: 1m, fail: {node: worker-zone-a-3}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 8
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
