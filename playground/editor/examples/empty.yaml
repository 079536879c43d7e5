# An empty cluster
# Six nodes and nothing else, to build on with the forms.
apiVersion: placement.playground/v1
kind: Scenario
metadata:
  name: my-cluster
spec:
  nodeGroups:
    - name: worker
      zones: [zone-a, zone-b, zone-c]
      nodesPerZone: 2
      allocatable: {cpu: "4", memory: 16Gi}
