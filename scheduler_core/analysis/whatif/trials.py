"""The failures to try on a cluster."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import Cluster
from scheduler_core.controllers.stand_in import StandIn
from scheduler_core.fleet.run import FleetRun
from scheduler_core.manifests.fields import adapter
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.steps import ACTIONS, Action
from scheduler_core.simulation.actions import title_of
from scheduler_core.simulation.run import Run

_RESTARTABLE = ("Deployment", "StatefulSet", "DaemonSet")


class Kind(StrEnum):
    START = "start"
    STEPS = "steps"
    SHIP_FAILS = "shipFails"
    ZONE_FAILS = "zoneFails"
    ZONE_REMOVED = "zoneRemoved"
    NODE_FAILS = "nodeFails"
    NODE_DRAINED = "nodeDrained"
    UPGRADE = "upgrade"
    RESTART = "restart"


ZONE_LOSSES = (Kind.ZONE_FAILS, Kind.ZONE_REMOVED)
DRAINS = (Kind.NODE_DRAINED, Kind.UPGRADE)
OF_ONE_NODE = (Kind.NODE_FAILS, Kind.NODE_DRAINED)

_WHEN = {
    Kind.START: "Before any failure",
    Kind.STEPS: "After the scenario's own steps",
    Kind.SHIP_FAILS: "When the Ship {} fails",
    Kind.ZONE_FAILS: "When {} fails",
    Kind.ZONE_REMOVED: "When {} is removed",
    Kind.NODE_FAILS: "When {} fails",
    Kind.NODE_DRAINED: "When {} is drained",
    Kind.UPGRADE: "In a node upgrade",
    Kind.RESTART: "In a rollout",
}


@dataclass(frozen=True)
class Trial:
    kind: Kind
    target: str = ""
    """A Ship, a zone, a node or a workload."""
    alike: tuple[str, ...] = ()
    """The other nodes that it stands for."""

    @property
    def step(self) -> dict[str, Any]:
        """As it is written in a scenario, without its time."""
        steps: dict[Kind, dict[str, Any]] = {
            Kind.SHIP_FAILS: {"fail": {"ship": self.target}},
            Kind.ZONE_FAILS: {"fail": {"zone": self.target}},
            Kind.ZONE_REMOVED: {"remove": {"zone": self.target}},
            Kind.NODE_FAILS: {"fail": {"node": self.target}},
            Kind.NODE_DRAINED: {"drain": {"node": self.target}},
            Kind.UPGRADE: {"upgrade": {"selector": {}}},
            Kind.RESTART: {"restart": {"workload": self.target}},
        }
        return steps.get(self.kind, {})

    @property
    def action(self) -> Action:
        [(name, fields)] = self.step.items()
        return adapter(ACTIONS[name]).validate_python(fields)

    @property
    def title(self) -> str:
        return title_of(self.action) if self.step else self.when

    @property
    def when(self) -> str:
        """Opens a sentence."""
        return _WHEN[self.kind].format(self.target)

    @property
    def likeness(self) -> tuple[Kind, str]:
        """Names it after an edit too, when other nodes may hold the pods."""
        return self.kind, "" if self.kind in OF_ONE_NODE else self.target


START, STEPS = Trial(Kind.START), Trial(Kind.STEPS)


def trials_of(run: Run, workloads: Iterable[Ref]) -> list[Trial]:
    clusters = [plane.cluster for plane in run.planes]
    nodes = [node for cluster in clusters for node in cluster.nodes if node.reporting]
    zones = sorted({node.zone for node in nodes if node.zone})
    groups = [names for cluster in clusters for names in _like_nodes(cluster)]
    ships = run.fleet.afloat() if isinstance(run, FleetRun) else ()
    return [
        *(Trial(Kind.SHIP_FAILS, ship.name) for ship in ships if ship.is_up),
        *(Trial(kind, zone) for kind in ZONE_LOSSES for zone in zones),
        *(Trial(kind, first, tuple(rest)) for kind in OF_ONE_NODE for first, *rest in groups),
        *([Trial(Kind.UPGRADE)] if nodes else []),
        *(Trial(Kind.RESTART, str(ref)) for ref in workloads if _can_restart(run, ref)),
    ]


def _can_restart(run: Run, ref: Ref) -> bool:
    controllers = filter(None, (plane.workloads.get(ref) for plane in run.planes))
    return ref.kind in _RESTARTABLE and any(
        not isinstance(each, StandIn) and not getattr(each.object.spec, "paused", False)
        for each in controllers
    )


def _like_nodes(cluster: Cluster) -> Iterator[list[str]]:
    groups: dict[Hashable, list[str]] = defaultdict(list)
    for node in cluster.nodes:
        if node.reporting:
            pods = Counter(map(_pod_likeness, cluster.pods_on[node.name]))
            groups[_node_likeness(node), frozenset(pods.items())].append(node.name)
    return iter(groups.values())


def _node_likeness(node: NodeState) -> Hashable:
    return node.common_labels, node.taints, node.cordoned, frozenset(node.allocatable.items())


def _pod_likeness(pod: PodState) -> Hashable:
    """A pod with volumes, or with no owner, is like no other."""
    if pod.is_finished:
        return None
    is_unique = pod.shape.claims or not pod.workload
    return pod.ref if is_unique else (pod.workload, pod.revision, pod.serving)
