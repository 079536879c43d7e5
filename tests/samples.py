"""Texts that several test modules use."""

import json

from playground.editor.gallery import examples

SOFT = examples()["soft-spread"].source
HARD = examples()["hard-spread"].source
THREE_TIERS = examples()["three-tiers"].source
EMPTY = examples()["empty"].source
ZONE = "topology.kubernetes.io/zone"


def shop_bundle(services=12):
    """In the manner of a published release: comments, probes, other kinds, and no nodes."""
    return "# Copyright notice\n" + "".join(
        f"""---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: service{n}
spec:
  selector:
    matchLabels:
      app: service{n}
  template:
    metadata:
      labels:
        app: service{n}
    spec:
      serviceAccountName: service{n}
      containers:
      - name: server
        image: example.com/service{n}:v1
        env:
        - {{name: PORT, value: "8080"}}
        readinessProbe:
          grpc: {{port: 8080}}
        resources:
          requests: {{cpu: 100m, memory: 64Mi}}
          limits: {{cpu: 200m, memory: 128Mi}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: service{n}
"""
        for n in range(services)
    )


def cluster_dump(nodes, pods, replicas=10):
    """What `kubectl get ... -o json` prints, clutter included."""
    created = {
        "creationTimestamp": "2025-06-01T10:00:00Z",
        "managedFields": [{"manager": "x" * 900}],
    }
    items = []
    for n in range(nodes):
        labels = {"kubernetes.io/hostname": f"node-{n}", ZONE: f"zone-{'abc'[n % 3]}"}
        status = {
            "allocatable": {"cpu": "16", "memory": "64Gi", "pods": "110"},
            "conditions": [{"type": "Ready", "status": "True", "message": "all is well"}],
        }
        metadata = {"name": f"node-{n}", "labels": labels, **created}
        items.append({"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": status})
    for app in range(pods // replicas):
        name, selector = f"app-{app}", {"matchLabels": {"app": f"app-{app}"}}
        labels = {"app": name, "pod-template-hash": "abcde"}
        container = {
            "name": "main",
            "image": f"example.com/{name}:1",
            "env": [{"name": f"SETTING_{n}", "value": "hunter2"} for n in range(20)],
            "resources": {"requests": {"cpu": "100m", "memory": "256Mi"}},
        }
        spread = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "ScheduleAnyway"}
        spec = {
            "containers": [container],
            "topologySpreadConstraints": [spread | {"labelSelector": selector}],
        }

        def owned(kind, owner, **fields):
            return {
                **fields,
                **created,
                "ownerReferences": [{"kind": kind, "name": owner, "controller": True}],
            }

        for kind, metadata, own in (
            ("Deployment", {"name": name, **created}, {"app": name}),
            ("ReplicaSet", owned("Deployment", name, name=f"{name}-abcde"), labels),
        ):
            template = {"metadata": {"labels": own}, "spec": spec}
            wanted = {"replicas": replicas, "selector": {"matchLabels": own}, "template": template}
            items.append(
                {"apiVersion": "apps/v1", "kind": kind, "metadata": metadata, "spec": wanted}
            )
        for n in range(replicas):
            items.append(
                {
                    "apiVersion": "v1",
                    "kind": "Pod",
                    "metadata": owned(
                        "ReplicaSet", f"{name}-abcde", name=f"{name}-abcde-{n}", labels=labels
                    ),
                    "spec": spec | {"nodeName": f"node-{(app * replicas + n) % nodes}"},
                    "status": {
                        "phase": "Running",
                        "conditions": [{"type": "Ready", "status": "True"}],
                    },
                }
            )
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "s"},
        "data": {"k": "aHVudGVyMg=="},
    }
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": [*items, secret]}, indent=4)
