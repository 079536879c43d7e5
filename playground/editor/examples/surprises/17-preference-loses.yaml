# A preference loses
# Even with weight 100, zone A is only one score among several, and spreading outvotes it.
# Remedy: If it matters, make it a required rule.
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: preference-loses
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
            requests: {cpu: 300m, memory: 256Mi}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference:
                matchExpressions:
                  - {key: topology.kubernetes.io/zone, operator: In, values: [zone-a]}
