"""The state of a cluster, its indexes, its clock and its events."""
