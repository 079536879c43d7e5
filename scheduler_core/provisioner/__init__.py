"""Nodes on demand: Karpenter, and node groups under Cluster Autoscaler."""
