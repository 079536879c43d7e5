"""Several clusters under one control plane. Its rules are our own; docs/fleet.md states them."""
