"""What each action of a step does. `@step_action` is the only registration that one needs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any, TypeVar

from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.state import NodeChange
from scheduler_core.cluster.usage import amount_of
from scheduler_core.controllers.inferred_controller import InferredController
from scheduler_core.controllers.kubectl_drain import KubectlDrain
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
class Handler:
    title: Callable[[Any], str]
    """A few words in the imperative."""
    perform: Callable[[ControlPlane, Any], None]


HANDLERS: dict[type[steps.Action], Handler] = {}
Performer = Callable[[ControlPlane, A], None]


def step_action(
    name: str, kind: type[A], title: Callable[[A], str]
) -> Callable[[Performer[A]], Performer[A]]:
    """Make the action known to the loader, the run, the step form and the JSON schema."""

    def register(perform: Performer[A]) -> Performer[A]:
        steps.ACTIONS[name] = kind
        HANDLERS[kind] = Handler(title, perform)
        return perform

    return register


def title_of(action: steps.Action) -> str:
    return HANDLERS[type(action)].title(action)


def _zone_of(action: steps.OnNodes) -> str | None:
    """The zone, if the action targets a whole zone."""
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
        found = [nodes.by_name[action.node]] if action.node in nodes.by_name else []
    if not found and not (or_its_zone and _zone_of(action) in plane.capacity.zones()):
        zones = sorted({node.zone for node in nodes if node.zone})
        hint = f"; the zones are {listed(zones, 6)}" if action.zone and zones else ""
        raise NoEffectError(f"no node matches {action.target}{hint}")
    return found


@step_action("fail", steps.Fail, lambda action: f"Fail {action.target}")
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


@step_action("recover", steps.Recover, lambda action: f"Recover {action.target}")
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
            node.reserved = FrozenMap()
            cluster.node_changed(
                node, NodeChange.ROOM, Reason.NODE_UPDATED, f"{node.name} has room again"
            )


@step_action("remove", steps.Remove, lambda action: f"Remove {action.target}")
def _remove(plane: ControlPlane, action: steps.Remove) -> None:
    for node in _targets(plane, action):
        plane.cluster.remove_node(node)


@step_action("fill", steps.Fill, lambda action: f"Fill {action.target}")
def _fill(plane: ControlPlane, action: steps.Fill) -> None:
    nodes = plane.cluster.nodes
    for node in _targets(plane, action):
        nodes.charge(node.name, node.reserved, -1)
        used = nodes.used(node.name)
        node.reserved = FrozenMap(
            (name, max(room - used.get(name, 0), 0)) for name, room in node.allocatable.items()
        )
        nodes.charge(node.name, node.reserved, 1)
        message = f"Other tenants take all the free room on {node.name}"
        plane.cluster.node_changed(node, NodeChange.ROOM, Reason.NODE_UPDATED, message)


def _set_cordon(plane: ControlPlane, nodes: list[NodeState], cordoned: bool) -> None:
    reason = Reason.NODE_CORDONED if cordoned else Reason.NODE_UNCORDONED
    for node in nodes:
        if node.cordoned != cordoned:
            node.cordoned = cordoned
            message = f"Node {node.name} status is now: {reason}"
            plane.cluster.node_changed(node, NodeChange.CORDON, reason, message)


@step_action("cordon", steps.Cordon, lambda action: f"Cordon {action.target}")
def _cordon(plane: ControlPlane, action: steps.Cordon) -> None:
    _set_cordon(plane, _targets(plane, action), cordoned=True)


@step_action("uncordon", steps.Uncordon, lambda action: f"Uncordon {action.target}")
def _uncordon(plane: ControlPlane, action: steps.Uncordon) -> None:
    _set_cordon(plane, _targets(plane, action), cordoned=False)


@step_action("drain", steps.Drain, lambda action: f"Drain {action.target}")
def _drain(plane: ControlPlane, action: steps.Drain) -> None:
    nodes = _targets(plane, action)
    _set_cordon(plane, nodes, cordoned=True)
    plane.drains.append(KubectlDrain(plane.cluster, sorted(node.name for node in nodes), action))


@step_action("upgrade", steps.Upgrade, lambda action: f"Upgrade {action.target}")
def _upgrade(plane: ControlPlane, action: steps.Upgrade) -> None:
    nodes = [node for node in _targets(plane, action) if node.reporting and not node.leaving]
    startup, cordon = plane.settings.node_startup, partial(_set_cordon, plane)
    plane.upgrades.append(Upgrade(plane.cluster, action, nodes, startup, cordon, plane.drains))


@step_action("interrupt", steps.Interrupt, lambda action: f"Interrupt {action.target}")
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


@step_action("taint", steps.AddTaint, lambda action: f"Taint {action.target} with {action.key}")
def _taint(plane: ControlPlane, action: steps.AddTaint) -> None:
    for node in _targets(plane, action):
        plane.cluster.taint(node, Taint(key=action.key, value=action.value, effect=action.effect))


@step_action("untaint", steps.Untaint, lambda a: f"Lift the taint {a.key} from {a.target}")
def _untaint(plane: ControlPlane, action: steps.Untaint) -> None:
    for node in _targets(plane, action):
        lifted = [
            t for t in node.taints if t.key == action.key and action.effect in (None, t.effect)
        ]
        plane.cluster.untaint(node, lifted)


@step_action("label", steps.Label, lambda action: f"Label {action.target}")
def _label(plane: ControlPlane, action: steps.Label) -> None:
    changes = ", ".join(f"{k}-" if v is None else f"{k}={v}" for k, v in action.labels.items())
    for node in _targets(plane, action):
        labels = {**node.labels, **action.labels}
        node.labels = FrozenMap((key, value) for key, value in labels.items() if value is not None)
        message = f"{node.name} is labelled {changes}"
        plane.cluster.node_changed(node, NodeChange.LABELS, Reason.NODE_UPDATED, message)


@step_action("addNodes", steps.AddNodes, lambda action: f"Add {action.name} nodes")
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


@step_action(
    "apply",
    steps.Apply,
    lambda action: f"Apply {listed([e.object.ref.short for e in action.entries]) or 'nothing'}",
)
def _apply(plane: ControlPlane, action: steps.Apply) -> None:
    plane.apply(action.entries, adopts=bool(action.entries))


def _delete_title(action: steps.Delete) -> str:
    return f"Delete {action.ref.short}" + " by force" * (action.grace_period == 0)


@step_action("delete", steps.Delete, _delete_title)
def _delete(plane: ControlPlane, action: steps.Delete) -> None:
    if not plane.delete(action.ref, action.grace_period):
        raise NoEffectError(f"there is no {action.ref}")


def _editable(plane: ControlPlane, ref: Ref) -> Ref:
    if not (controller := plane.workloads.get(ref)):
        raise NoEffectError(f"there is no {ref}")
    if isinstance(controller, InferredController):
        raise NoEffectError(f"{ref.short} is known only from its pods; add the object itself")
    return ref


@step_action("scale", steps.Scale, lambda a: f"Scale {a.workload.name} to {a.replicas}")
def _scale(plane: ControlPlane, action: steps.Scale) -> None:
    plane.workloads.scale(_editable(plane, action.workload), action.replicas)


@step_action("restart", steps.Restart, lambda action: f"Restart {action.workload.name}")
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


@step_action("usage", steps.SetUsage, _usage_title)
def _set_usage(plane: ControlPlane, action: steps.SetUsage) -> None:
    controller = plane.workloads.get(action.workload)
    if not controller and action.workload not in plane.cluster.pods:
        raise NoEffectError(f"there is no {action.workload}")
    plane.meter.set(controller.workload if controller else action.workload, action)


@step_action("deschedule", steps.Deschedule, lambda _: "Run the descheduler")
def _deschedule(plane: ControlPlane, action: steps.Deschedule) -> None:
    plane.descheduler.run()


def _move_title(action: steps.Move) -> str:
    return f"Move {action.app.name}" + (f" to {action.to}" if action.to else "")


def needs_a_fleet(plane: ControlPlane, action: steps.Action) -> None:
    """In a fleet, its operator performs these actions."""
    raise NoEffectError("there is no fleet")


step_action("move", steps.Move, _move_title)(needs_a_fleet)
step_action("evict", steps.Evict, lambda action: f"Evict {action.app.name}")(needs_a_fleet)
step_action("squeeze", steps.Squeeze, lambda a: f"Squeeze {a.ship or 'the fleet'}")(needs_a_fleet)


@step_action("expect", steps.Expect, lambda a: f"Expect {a.ready} of {a.workload.name} serving")
def _expect(plane: ControlPlane, action: steps.Expect) -> None:
    judge_expectation(plane.cluster.notice, action, serving_on(plane, action.workload))


def serving_on(plane: ControlPlane, ref: Ref) -> int:
    return sum(
        pod.serving and ref in (pod.workload, pod.ref, pod.owner and pod.owner.ref)
        for pod in plane.cluster.pods.values()
    )


def judge_expectation(
    notice: Callable[[Reason, Ref, str], None], action: steps.Expect, serving: int
) -> None:
    ref = action.workload
    message = (
        f"{ref.short} has {plural(serving, 'pod')} serving, "
        f"and at least {action.ready} {'is' if action.ready == 1 else 'are'} expected"
    )
    is_met = serving >= action.ready
    notice(Reason.EXPECTATION_MET if is_met else Reason.EXPECTATION_FAILED, ref, message)
    if not is_met:
        raise ExpectationError(message)
