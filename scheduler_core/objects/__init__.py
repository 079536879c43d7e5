"""Frozen, typed Kubernetes objects, cut down to the fields that bear on placement."""
