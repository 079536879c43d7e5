"""Refuses scenarios that are too large to run, or whose steps name what is never there."""

from collections.abc import Iterator, Sequence

from scheduler_core.manifests import ceilings
from scheduler_core.manifests.assumptions import applied
from scheduler_core.manifests.fields import closest
from scheduler_core.manifests.problems import Note
from scheduler_core.objects.base import Origin
from scheduler_core.objects.fleet import App, hulls_of
from scheduler_core.objects.meta import ApiObject, Ref
from scheduler_core.objects.nodes import Node, NodeGroup
from scheduler_core.objects.pods import Pod
from scheduler_core.objects.steps import (
    AddNodes,
    Delete,
    Entry,
    Expect,
    Restart,
    Scale,
    SetUsage,
    Step,
)
from scheduler_core.objects.workloads import (
    CronJob,
    DaemonSet,
    Deployment,
    Job,
    ReplicaSet,
    StatefulSet,
)


def size_faults(
    entries: Sequence[Entry],
    steps: Sequence[Step],
    groups: Sequence[tuple[NodeGroup, Origin | None]],
) -> Iterator[Note]:
    everything = [*entries, *applied(steps)]
    known = {group.name: group for group, _ in groups}
    added = []
    for step in steps:
        if isinstance(action := step.action, AddNodes):
            added.append((action.added_to(known.get(action.name, NodeGroup())), step.origin))
            known.setdefault(action.name, added[-1][0])
    batches = [(group.size, origin) for group, origin in (*groups, *added)]
    batches += [(count, origin) for each, origin in everything if (count := _nodes_of(each))]
    nodes = sum(size for size, _ in batches)
    yield from over(ceilings.current().nodes, "nodes", batches)

    largest: dict[Ref, tuple[int, Origin | None]] = {}
    wishes = [(each.ref, _pods_wanted(each, nodes), origin) for each, origin in everything]
    for step in steps:
        if isinstance(step.action, Scale):
            wishes.append((step.action.workload, step.action.replicas, step.origin))
    for ref, count, origin in wishes:
        if count > largest.get(ref, (0, None))[0]:
            largest[ref] = count, origin
    yield from over(ceilings.current().pods, "pods", list(largest.values()))


def size_of(entries: Sequence[Entry], steps: Sequence[Step]) -> int:
    """Roughly how many nodes and pods a run will have."""
    objects = [each.object for each in (*entries, *applied(steps))]
    nodes = sum(map(_nodes_of, objects))
    scaled = sum(each.action.replicas for each in steps if isinstance(each.action, Scale))
    return nodes + scaled + sum(_pods_wanted(each, nodes) for each in objects)


def _nodes_of(each: ApiObject) -> int:
    hulls = hulls_of(each)
    return hulls[0] * hulls[1].most_nodes if hulls else isinstance(each, Node)


def _pods_wanted(each: object, nodes: int) -> int:
    match each:
        case Deployment() | ReplicaSet() | StatefulSet():
            return (
                0
                if each.metadata.controller and isinstance(each, ReplicaSet)
                else each.spec.replicas
            )
        case DaemonSet():
            return nodes
        case App():
            return each.spec.most_pods
        case Job():
            return each.spec.parallelism
        case CronJob():
            return each.spec.job_template.spec.parallelism
    return int(isinstance(each, Pod) and not each.metadata.controller)


def over(limit: int, things: str, batches: list[tuple[int, Origin | None]]) -> Iterator[Note]:
    if (total := sum(size for size, _ in batches)) > limit:
        _, origin = max(batches, key=lambda batch: batch[0])
        yield Note(origin, f"this makes {total:,} {things}; the limit is {limit:,}")


def reference_faults(entries: Sequence[Entry], steps: Sequence[Step]) -> Iterator[Note]:
    if not steps:
        return
    objects = [entry.object for entry in (*entries, *applied(steps))]
    known = {each.ref for each in objects}
    known |= {owner for each in objects if (owner := each.metadata.controller)}
    known |= {
        Ref("Deployment", ref.namespace, ref.name.rpartition("-")[0])
        for ref in known
        if ref.kind == "ReplicaSet"
    }
    for step in steps:
        match step.action:
            case Scale() | Restart() | Expect() | SetUsage():
                ref = step.action.workload
            case Delete(ref=ref) if ref.kind in ("Deployment", "StatefulSet", "DaemonSet"):
                pass
            case _:
                continue
        if ref not in known and ref.kind != "Pod":
            meant = closest(str(ref), [str(each) for each in known if each.kind == ref.kind], 0.8)
            yield Note(
                step.origin, f"there is no {ref}" + (f"; did you mean {meant}?" if meant else "")
            )
