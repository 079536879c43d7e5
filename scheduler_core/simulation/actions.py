"""What each action of a step does. A new one needs a function here, and a model in steps.py."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any, TypeVar

from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.state import NodeChange
from scheduler_core.cluster.usage import amount_of
from scheduler_core.controllers.drain import Drain
from scheduler_core.controllers.stand_in import StandIn
from scheduler_core.controllers.upgrade import Upgrade
from scheduler_core.objects import steps
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.labels import ZONE
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.nodes import NodeGroup
from scheduler_core.objects.quantities import CPU, MEMORY, in_scheduler_units
from scheduler_core.objects.taints import Taint
from scheduler_core.objects.workloads import Deployment
from scheduler_core.provisioner.cloud import capacity_type_of
from scheduler_core.scheduler.wording import listed, plural
from scheduler_core.simulation.control_plane import ControlPlane

A = TypeVar("A", bound=steps.Action)


class NoEffectError(Exception):
    """The step names something that is not there at its time."""


class ExpectationError(Exception):
    """An `expect` step is not met."""


@dataclass(frozen=True)
class Play:
    title: Callable[[Any], str]
    """A few words in the imperative."""
    perform: Callable[[ControlPlane, Any], None]


PLAYS: dict[type[steps.Action], Play] = {}
Performer = Callable[[ControlPlane, A], None]


def _plays(kind: type[A], title: Callable[[A], str]) -> Callable[[Performer[A]], Performer[A]]:
    def register(perform: Performer[A]) -> Performer[A]:
        PLAYS[kind] = Play(title, perform)
        return perform

    return register


def title_of(action: steps.Action) -> str:
    return PLAYS[type(action)].title(action)


def _zone_of(action: steps.OnNodes) -> str | None:
    """If it is aimed at a whole zone."""
    selector: Mapping[str, str] = action.selector or {}
    return action.zone or (selector.get(ZONE) if len(selector) == 1 else None)


def _targets(
    plane: ControlPlane, action: steps.OnNodes, *, or_its_zone: bool = False
) -> list[NodeState]:
    """With `or_its_zone`, a zone where nodes can be launched needs to have none yet."""
    nodes = plane.cluster.nodes
    if action.selector is not None:
        found = [node for node in nodes if action.selector.items() <= node.labels.items()]
    elif action.zone is not None:
        found = [node for node in nodes if node.zone == action.zone]
    else:
        found = [node for node in nodes if node.name == action.node]
    if not found and not (or_its_zone and _zone_of(action) in plane.capacity.zones()):
        zones = sorted({node.zone for node in nodes if node.zone})
        hint = f"; the zones are {listed(zones, 6)}" if action.zone and zones else ""
        raise NoEffectError(f"no node matches {action.target}{hint}")
    return found


@_plays(steps.Fail, lambda action: f"Fail {action.target}")
def _fail(plane: ControlPlane, action: steps.Fail) -> None:
    nodes = _targets(plane, action, or_its_zone=True)
    for node in nodes:
        if node.reporting:
            node.reporting = False
            message = f"The kubelet of {node.name} stops reporting"
            plane.cluster.node_changed(node, NodeChange.REPORTING, Reason.NODE_FAILED, message)
    for zone in _whole_zones(plane, action):
        plane.capacity.fail_zone(zone)


def _whole_zones(plane: ControlPlane, action: steps.OnNodes) -> list[str]:
    if action.selector == {}:
        return sorted(plane.capacity.zones() | plane.capacity.cloud.down_zones)
    return [zone] if (zone := _zone_of(action)) else []


@_plays(steps.Recover, lambda action: f"Recover {action.target}")
def _recover(plane: ControlPlane, action: steps.Recover) -> None:
    cluster, nodes = plane.cluster, _targets(plane, action, or_its_zone=True)
    # A node that reports again shows that its zone is back.
    for zone in dict.fromkeys([*_whole_zones(plane, action), *(node.zone for node in nodes)]):
        plane.capacity.recover_zone(zone or "")
    for node in nodes:
        if not node.reporting:
            node.reporting = True
            message = f"The kubelet of {node.name} reports again"
            cluster.node_changed(node, NodeChange.REPORTING, Reason.NODE_RECOVERED, message)
        if node.reserved:
            cluster.nodes.charge(node.name, node.reserved, -1)
            node.reserved = {}
            cluster.node_changed(
                node, NodeChange.ROOM, Reason.NODE_UPDATED, f"{node.name} has room again"
            )


@_plays(steps.Remove, lambda action: f"Remove {action.target}")
def _remove(plane: ControlPlane, action: steps.Remove) -> None:
    for node in _targets(plane, action):
        plane.cluster.remove_node(node)


@_plays(steps.Fill, lambda action: f"Fill {action.target}")
def _fill(plane: ControlPlane, action: steps.Fill) -> None:
    nodes = plane.cluster.nodes
    for node in _targets(plane, action):
        nodes.charge(node.name, node.reserved, -1)
        used = nodes.used(node.name)
        node.reserved = {
            name: max(room - used.get(name, 0), 0) for name, room in node.allocatable.items()
        }
        nodes.charge(node.name, node.reserved, 1)
        message = f"Other tenants take all the free room on {node.name}"
        plane.cluster.node_changed(node, NodeChange.ROOM, Reason.NODE_UPDATED, message)


def _set_cordon(plane: ControlPlane, nodes: list[NodeState], *, cordoned: bool) -> None:
    reason = Reason.NODE_CORDONED if cordoned else Reason.NODE_UNCORDONED
    for node in nodes:
        if node.cordoned != cordoned:
            node.cordoned = cordoned
            message = f"Node {node.name} status is now: {reason}"
            plane.cluster.node_changed(node, NodeChange.CORDON, reason, message)


@_plays(steps.Cordon, lambda action: f"Cordon {action.target}")
def _cordon(plane: ControlPlane, action: steps.Cordon) -> None:
    _set_cordon(plane, _targets(plane, action), cordoned=True)


@_plays(steps.Uncordon, lambda action: f"Uncordon {action.target}")
def _uncordon(plane: ControlPlane, action: steps.Uncordon) -> None:
    _set_cordon(plane, _targets(plane, action), cordoned=False)


@_plays(steps.Drain, lambda action: f"Drain {action.target}")
def _drain(plane: ControlPlane, action: steps.Drain) -> None:
    nodes = _targets(plane, action)
    _set_cordon(plane, nodes, cordoned=True)
    plane.drains.append(Drain(plane.cluster, sorted(node.name for node in nodes)))


def _cordon_one(plane: ControlPlane, node: NodeState) -> None:
    _set_cordon(plane, [node], cordoned=True)


@_plays(steps.Upgrade, lambda action: f"Upgrade {action.target}")
def _upgrade(plane: ControlPlane, action: steps.Upgrade) -> None:
    nodes = [node for node in _targets(plane, action) if not node.leaving]
    Upgrade(plane.cluster, nodes, partial(_cordon_one, plane), plane.drains)


@_plays(steps.Interrupt, lambda action: f"Interrupt {action.target}")
def _interrupt(plane: ControlPlane, action: steps.Interrupt) -> None:
    """A node that does not say how it is bought may well be spot."""
    nodes = [
        each for each in _targets(plane, action) if capacity_type_of(each.labels) != "on-demand"
    ]
    if not nodes:
        raise NoEffectError(f"only spot nodes are interrupted, and {action.target} is on-demand")
    for node in nodes:
        if node.leaving != "interrupted":
            plane.capacity.interrupt(node)


@_plays(steps.AddTaint, lambda action: f"Taint {action.target} with {action.key}")
def _taint(plane: ControlPlane, action: steps.AddTaint) -> None:
    for node in _targets(plane, action):
        plane.cluster.taint(node, Taint(key=action.key, value=action.value, effect=action.effect))


@_plays(steps.Untaint, lambda action: f"Lift the taint {action.key} from {action.target}")
def _untaint(plane: ControlPlane, action: steps.Untaint) -> None:
    for node in _targets(plane, action):
        lifted = [
            t for t in node.taints if t.key == action.key and action.effect in (None, t.effect)
        ]
        plane.cluster.untaint(node, lifted)


@_plays(steps.Label, lambda action: f"Label {action.target}")
def _label(plane: ControlPlane, action: steps.Label) -> None:
    changes = ", ".join(f"{k}-" if v is None else f"{k}={v}" for k, v in action.labels.items())
    for node in _targets(plane, action):
        labels = {**node.labels, **action.labels}
        node.labels = FrozenMap((key, value) for key, value in labels.items() if value is not None)
        message = f"{node.name} is labelled {changes}"
        plane.cluster.node_changed(node, NodeChange.LABELS, Reason.NODE_UPDATED, message)


@_plays(steps.AddNodes, lambda action: f"Add {action.name} nodes")
def _add_nodes(plane: ControlPlane, action: steps.AddNodes) -> None:
    """More nodes of a known group are like its others, unless the step says otherwise."""
    group = action.added_to(plane.node_groups.get(action.name, NodeGroup()))
    plane.node_groups.setdefault(action.name, group)
    group = plane.settings.built(group)
    for zone in group.zones:
        numbered = (group.node(zone, number) for number in count(1))
        unused = (node for node in numbered if node.name not in plane.cluster.used_names)
        plane.apply([steps.Entry(node) for node in islice(unused, group.nodes_per_zone)])
    if plane.capacity.groups:
        plane.capacity.groups.grown_by_hand(action.name)


@_plays(
    steps.Apply,
    lambda action: f"Apply {listed([e.object.ref.short for e in action.entries]) or 'nothing'}",
)
def _apply(plane: ControlPlane, action: steps.Apply) -> None:
    plane.apply(action.entries)


@_plays(steps.Delete, lambda action: f"Delete {action.ref.short}")
def _delete(plane: ControlPlane, action: steps.Delete) -> None:
    if not plane.delete(action.ref):
        raise NoEffectError(f"there is no {action.ref}")


def _editable(plane: ControlPlane, ref: Ref) -> Ref:
    if not (controller := plane.workloads.get(ref)):
        raise NoEffectError(f"there is no {ref}")
    if isinstance(controller, StandIn):
        raise NoEffectError(f"{ref.short} is known only from its pods; add the object itself")
    return ref


@_plays(steps.Scale, lambda action: f"Scale {action.workload.name} to {action.replicas}")
def _scale(plane: ControlPlane, action: steps.Scale) -> None:
    plane.workloads.scale(_editable(plane, action.workload), action.replicas)


@_plays(steps.Restart, lambda action: f"Restart {action.workload.name}")
def _restart(plane: ControlPlane, action: steps.Restart) -> None:
    ref = _editable(plane, action.workload)
    workload = plane.workloads.controllers[ref].object
    if isinstance(workload, Deployment) and workload.spec.paused:
        raise NoEffectError(f"{ref.short} is paused, and kubectl refuses to restart it")
    plane.workloads.restart(ref)


def _usage_title(action: steps.SetUsage) -> str:
    def amounts(cpu: int | None, memory: int | None) -> str:
        given = {name: milli for name, milli in ((CPU, cpu), (MEMORY, memory)) if milli is not None}
        return " and ".join(amount_of(*each) for each in in_scheduler_units(given).items())

    own, total = amounts(action.cpu, action.memory), amounts(action.total_cpu, action.total_memory)
    retries = f"{action.retry_factor:g} times the CPU for retries" if action.retry_factor else ""
    parts = (own and f"{own} a pod", total and f"{total} in all", retries)
    return f"Let {action.workload.name} use {', '.join(filter(None, parts))}"


@_plays(steps.SetUsage, _usage_title)
def _set_usage(plane: ControlPlane, action: steps.SetUsage) -> None:
    controller = plane.workloads.get(action.workload)
    if not controller and action.workload not in plane.cluster.pods:
        raise NoEffectError(f"there is no {action.workload}")
    plane.meter.set(controller.workload if controller else action.workload, action)


@_plays(steps.Deschedule, lambda _: "Run the descheduler")
def _deschedule(plane: ControlPlane, action: steps.Deschedule) -> None:
    plane.descheduler.run()


def _needs_a_fleet(plane: ControlPlane, action: steps.Action) -> None:
    """A fleet's run plays these itself."""
    raise NoEffectError("there is no fleet")


_plays(steps.Move, lambda a: f"Move {a.app.name}{f' to {a.to}' if a.to else ''}")(_needs_a_fleet)
_plays(steps.Evict, lambda action: f"Evict {action.app.name}")(_needs_a_fleet)
_plays(steps.Squeeze, lambda action: f"Squeeze {action.ship or 'the fleet'}")(_needs_a_fleet)


@_plays(steps.Expect, lambda action: f"Expect {action.ready} of {action.workload.name} serving")
def _expect(plane: ControlPlane, action: steps.Expect) -> None:
    judge_expectation(plane, action, serving_on(plane, action.workload))


def serving_on(plane: ControlPlane, ref: Ref) -> int:
    return sum(
        pod.serving and ref in (pod.workload, pod.ref, pod.owner and pod.owner.ref)
        for pod in plane.cluster.pods.values()
    )


def judge_expectation(plane: ControlPlane, action: steps.Expect, serving: int) -> None:
    ref = action.workload
    message = (
        f"{ref.short} has {plural(serving, 'pod')} serving, "
        f"and at least {action.ready} {'is' if action.ready == 1 else 'are'} expected"
    )
    is_met = serving >= action.ready
    plane.cluster.notice(
        Reason.EXPECTATION_MET if is_met else Reason.EXPECTATION_FAILED, ref, message
    )
    if not is_met:
        raise ExpectationError(message)
