"""The kinds that are read, by name."""

from scheduler_core.objects import (
    autoscalers,
    fleet,
    node_pools,
    nodes,
    pods,
    policies,
    storage,
    workloads,
)
from scheduler_core.objects.meta import DEFAULT_NAMESPACE, ApiObject, Ref

KINDS: dict[str, type[ApiObject]] = {
    kind.__name__: kind
    for kind in (
        nodes.Node,
        pods.Pod,
        workloads.Deployment,
        workloads.ReplicaSet,
        workloads.ReplicationController,
        workloads.StatefulSet,
        workloads.DaemonSet,
        workloads.Job,
        workloads.CronJob,
        policies.Namespace,
        policies.Service,
        policies.PriorityClass,
        policies.RuntimeClass,
        policies.LimitRange,
        policies.PodDisruptionBudget,
        storage.StorageClass,
        storage.PersistentVolume,
        storage.PersistentVolumeClaim,
        storage.CSINode,
        autoscalers.HorizontalPodAutoscaler,
        autoscalers.VerticalPodAutoscaler,
        node_pools.NodePool,
        node_pools.Provisioner,
        *fleet.FLEET_KINDS,
    )
}
_BY_LOWER_CASE = {name.lower(): kind for name, kind in KINDS.items()}


def parse_ref(text: object) -> Ref:
    """From `Kind/name` or `Kind/namespace/name`."""
    parts = text.split("/") if isinstance(text, str) else []
    if len(parts) not in (2, 3) or not all(parts):
        raise ValueError(f'"{text}" must be Kind/name or Kind/namespace/name, like Deployment/web')
    if not (kind := _BY_LOWER_CASE.get(parts[0].lower())):
        raise ValueError(f'"{parts[0]}" is not one of {", ".join(KINDS)}')
    namespace = parts[1] if len(parts) == 3 else DEFAULT_NAMESPACE
    return Ref(kind.__name__, namespace if kind.namespaced else "", parts[-1])
