"""What pods really use. One whose use no step has set is taken to use what it requests."""

from scheduler_core.cluster.events import Use
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.quantities import CPU, MEMORY, format_amount, in_scheduler_units

NOTHING = Use(0, 0)


def requested_by(pod: PodState) -> Use:
    return Use(pod.shape.requests.get(CPU, 0), pod.shape.requests.get(MEMORY, 0))


def use_of(pod: PodState) -> Use:
    is_running = pod.phase == "Running" and not (pod.is_crashing or pod.gone)
    return (pod.usage or requested_by(pod)) if is_running else NOTHING


def use_on(cluster: Cluster, node: NodeState) -> Use:
    """With the other tenants of a `fill` step."""
    uses = [use_of(pod) for pod in cluster.pods_on[node.name]]
    return Use(
        node.reserved.get(CPU, 0) + sum(each.cpu for each in uses),
        node.reserved.get(MEMORY, 0) + sum(each.memory for each in uses),
    )


def limit_of(spec: PodSpec, resource: str) -> int | None:
    """Of the whole pod, which has none if one of its containers has none."""
    lasting = spec.lasting_containers
    if spec.resources and spec.resources.limits.get(resource):
        return in_scheduler_units(spec.resources.limits)[resource]
    if not all(each.resources.limits.get(resource) for each in lasting):
        return None
    total = sum(each.resources.limits[resource] for each in lasting)
    return in_scheduler_units({resource: total})[resource]


def amount_of(resource: str, amount: float) -> str:
    """Such as `250m cpu`."""
    return f"{format_amount(resource, amount)} {resource}"
