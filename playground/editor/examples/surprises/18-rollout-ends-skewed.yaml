# A rollout ends skewed
# New pods are spread together with the old ones, which then leave. The end is outside maxSkew.
# Remedy: Add matchLabelKeys: [pod-template-hash] to the constraint.
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: rollout-ends-skewed
spec:
  nodeGroups:
    - name: worker
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 1
      allocatable: {cpu: "4", memory: 16Gi}
  steps:
    - {at: 1m, restart: {workload: Deployment/web}}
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
            requests: {cpu: 250m, memory: 512Mi}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {app: web}
