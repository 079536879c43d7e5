"""What an App stands for. The Ships are given exactly the manifests that users can look at."""

import json
from typing import Any

import yaml

from scheduler_core.cluster import chance
from scheduler_core.manifests.fields import adapter
from scheduler_core.objects.fleet import GROUP, App
from scheduler_core.objects.kinds import KINDS
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.meta import ApiObject
from scheduler_core.objects.quantities import is_extended

Manifest = dict[str, Any]

APP_LABEL = f"{GROUP}/app"
_UNITS = {"Ti": 2**40, "Gi": 2**30, "Mi": 2**20, "Ki": 2**10, "": 1}


def host_of(app: App, domain: str) -> str:
    return f"{app.name}.{app.namespace}.{domain}"


def written(amounts: dict[str, int]) -> dict[str, str]:
    """Thousandths as quantities, with no rounding."""

    def quantity(milli: int) -> str:
        for suffix, size in _UNITS.items():
            if milli and milli % (1000 * size) == 0:
                return f"{milli // (1000 * size)}{suffix}"
        return f"{milli}m"

    return {name: quantity(milli) for name, milli in amounts.items()}


def _class_name(priority: int) -> str:
    return f"app-priority-{priority}".replace("--", "-minus-")


def _pod_spec(app: App, selector: Manifest) -> Manifest:
    spec = app.spec
    limits = {name: n for name, n in spec.requests.items() if is_extended(name)} | spec.limits
    sides = {"requests": written(spec.requests), "limits": written(limits)}
    container = {"name": "main", "image": spec.image, "ports": [{"containerPort": 8080}]}
    pod: Manifest = {
        "containers": [container | {"resources": {k: v for k, v in sides.items() if v}}],
        "topologySpreadConstraints": [
            {
                "maxSkew": 1,
                "topologyKey": key,
                "whenUnsatisfiable": "ScheduleAnyway",
                "labelSelector": selector,
            }
            for key in (ZONE, HOSTNAME)
        ],
    }
    if spec.priority or spec.priority_class_name:
        pod["priorityClassName"] = spec.priority_class_name or _class_name(spec.priority)
    return pod


def manifests_of(app: App, domain: str, replicas: int) -> list[Manifest]:
    """An App with a priority brings its PriorityClass too, which it shares with its equals."""
    name, spec = app.name, app.spec
    labels = {"app": name, **app.metadata.labels, APP_LABEL: name}
    selector = {"matchLabels": {APP_LABEL: name}}
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    fewest, most = spec.bounds
    cpu = {
        "type": "Utilization",
        "averageUtilization": spec.autoscaling.cpu if spec.autoscaling else 80,
    }
    backend = {"service": {"name": name, "port": {"number": 80}}}
    paths = [{"path": "/", "pathType": "Prefix", "backend": backend}]
    template: Manifest = {"metadata": {"labels": labels}, "spec": _pod_spec(app, selector)}
    if app.metadata.annotations:
        template["metadata"]["annotations"] = dict(app.metadata.annotations)
    specs: dict[tuple[str, str], Manifest] = {
        ("apps/v1", "Deployment"): {
            "replicas": replicas,
            "selector": selector,
            "template": template,
        },
        ("v1", "Service"): {
            "selector": {APP_LABEL: name},
            "ports": [{"port": 80, "targetPort": 8080}],
        },
        ("networking.k8s.io/v1", "Ingress"): {
            "rules": [{"host": host_of(app, domain), "http": {"paths": paths}}]
        },
        ("policy/v1", "PodDisruptionBudget"): {"selector": selector, "maxUnavailable": "25%"},
        ("autoscaling/v2", "HorizontalPodAutoscaler"): {
            "scaleTargetRef": target,
            "minReplicas": fewest,
            "maxReplicas": most,
            "metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": cpu}}],
        },
        ("autoscaling.k8s.io/v1", "VerticalPodAutoscaler"): {
            "targetRef": target,
            "updatePolicy": {"updateMode": "Off"},
        },
    }
    metadata = {"name": name, "namespace": app.namespace, "labels": labels}
    manifests: list[Manifest] = [
        {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": each}
        for (version, kind), each in specs.items()
    ]
    if spec.priority:
        # Who gives way is Fleet's decision, App by App, and not the scheduler's, pod by pod.
        manifests.append(
            {
                "apiVersion": "scheduling.k8s.io/v1",
                "kind": "PriorityClass",
                "metadata": {"name": _class_name(spec.priority)},
                "value": spec.priority,
                "preemptionPolicy": "Never",
            }
        )
    return manifests


def as_yaml(manifest: Manifest) -> str:
    """Through JSON, so that what two fields share is written out, and is no alias."""
    return yaml.safe_dump(json.loads(json.dumps(manifest)), sort_keys=False)


def objects_of(app: App, domain: str, replicas: int) -> list[ApiObject]:
    """Those that a cluster models, the Deployment first."""
    manifests = manifests_of(app, domain, replicas)
    template = manifests[0]["spec"]["template"]
    template["digest"] = f"{chance.draw(template):016x}"
    return [
        adapter(KINDS[each["kind"]]).validate_python(each)
        for each in manifests
        if each["kind"] in KINDS
    ]
