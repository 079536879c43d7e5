"""Managed node groups: the cloud keeps each at its size, and Cluster Autoscaler sets that size."""

import math
import re
from collections import Counter
from itertools import count

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.cluster.state import NodeChange
from scheduler_core.controllers.drain import Drain
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.nodes import NodeGroup
from scheduler_core.objects.quantities import CPU, MEMORY, in_scheduler_units
from scheduler_core.provisioner.cloud import NODES, Cloud, Launch
from scheduler_core.provisioner.consolidation import Command, Consolidation
from scheduler_core.provisioner.offerings import Menu, Offering, Options
from scheduler_core.provisioner.sketch import Sketch
from scheduler_core.provisioner.sources import Source, daemons_of
from scheduler_core.provisioner.supplier import Supplier, movable_pods
from scheduler_core.provisioner.survey import Survey
from scheduler_core.provisioner.termination import TO_BE_DELETED, Dismissal, Termination, mark
from scheduler_core.scheduler.scheduler import Scheduler

SCAN_INTERVAL = 10
UNNEEDED_TIME = 600  # and scale-down-delay-after-add
UTILIZATION_THRESHOLD = 0.5
EXPENDABLE_BELOW = -10  # expendable-pods-priority-cutoff

SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict"
_SCALE_DOWN_DISABLED = "cluster-autoscaler.kubernetes.io/scale-down-disabled"


class NodeGroups(Supplier):
    name, sources_word = "Cluster Autoscaler", "node group"
    served, unserved = Reason.SCALE_UP, Reason.NO_SCALE_UP

    def __init__(self, cloud: Cloud, scheduler: Scheduler, drains: list[Drain]) -> None:
        super().__init__(cloud, scheduler, drains)
        settings = cloud.settings
        self.groups = {g.name: settings.built(g) for g in settings.node_groups if g.is_managed}
        self._desired = {name: max(g.size, g.bounds[0]) for name, g in self.groups.items()}
        self._unneeded_since: dict[NodeState, float] = {}
        self._last_growth = -math.inf
        self._scan: Timer | None = None
        self._alarm: Timer | None = None
        self.stir()

    def members(self, group: NodeGroup) -> list[NodeState]:
        """Those that are booting too, and not those that it is giving back."""
        zones = "|".join(map(re.escape, group.zones))
        named = re.compile(rf"{re.escape(group.name)}-(?:{zones})-[0-9]+(?:-new.*)?")
        nodes = self.cloud.all_nodes()
        return [node for node in nodes if named.fullmatch(node.name) and node.leaving != "unneeded"]

    def has_headroom(self) -> bool:
        return any(len(self.members(each)) < each.bounds[1] for each in self.groups.values())

    def grown_by_hand(self, name: str) -> None:
        if group := self.groups.get(name):
            size = min(len(self.members(group)), group.bounds[1])
            self._desired[name] = max(self._desired[name], size)

    def _source(self, group: NodeGroup) -> Source:
        offerings = []
        for zone in dict.fromkeys(group.zones):
            node = group.node(zone, 0)
            labels = {k: value for k, value in node.metadata.labels.items() if k != HOSTNAME}
            offerings.append(Offering(labels, in_scheduler_units(node.allocatable), {NODES: 1}))
        menu, members, most = Menu(offerings), self.members(group), group.bounds[1]
        return Source(
            group.name,
            f"Node group {group.name}",
            Options(menu, menu.everything, {}),
            group.taints,
            self.cloud.in_stock(menu),
            {NODES: most - len(members)},
            {NODES: f"maxSize of {most}"},
            daemons_of(self.cluster),
            Counter(node.zone or "" for node in members),
        )

    def survey(self) -> Survey:
        sources = [self._source(group) for group in self.groups.values()]
        return Survey(self.cloud, self.scheduler.cycle, sources, is_karpenter=False)

    def homeless(self) -> list[PodState]:
        return [pod for pod in super().homeless() if pod.shape.priority >= EXPENDABLE_BELOW]

    def _batch_ends(self) -> float:
        return (self.cluster.clock.now // SCAN_INTERVAL + 1) * SCAN_INTERVAL

    def _name_for(self, sketch: Sketch) -> str:
        group, zone = self.groups[sketch.source.name], sketch.settle(ZONE)
        names = (f"{group.name}-{zone}-{number}" for number in count(1))
        return next(name for name in names if not self.cloud.is_taken(name))

    def launch(self, sketch: Sketch, purpose: str) -> Launch:
        launch = super().launch(sketch, purpose)
        if sketch.pods:
            self._last_growth = self.cluster.clock.now
            self._desired[sketch.source.name] += 1
        return launch

    def stir(self, *, is_routine: bool = False) -> None:
        clock, scan = self.cluster.clock, self._scan
        if not scan or (scan.purpose is Purpose.ROUTINE) > is_routine:
            clock.cancel(scan)
            self._scan = clock.after(
                self._batch_ends() - clock.now,
                Phase.CONTROLLERS,
                self._resize,
                purpose=Purpose.ROUTINE if is_routine else Purpose.WORK,
                wording="Cluster Autoscaler looks at the node groups",
            )

    def node_changed(self, node: NodeState, change: NodeChange) -> None:
        super().node_changed(node, change)
        self.stir()

    def pod_bound(self, pod: PodState) -> None:
        super().pod_bound(pod)
        self.stir(is_routine=pod.is_routine)

    def pod_readiness_changed(self, pod: PodState) -> None:
        if not pod.is_crashing:
            self.stir(is_routine=pod.is_routine)

    def _resize(self) -> None:
        self._scan = None
        for group in self.groups.values():
            self._fill(group)
        self._shrink()

    def _fill(self, group: NodeGroup) -> None:
        desired = self._desired[group.name] = min(self._desired[group.name], group.bounds[1])
        if (missing := desired - len(self.members(group))) > 0:
            source = self._source(group)
            for number in range(min(missing, self.cloud.nodes_left())):
                sketch = Sketch(source, "", self.cluster.luck(group.name, number), {})
                if not (options := sketch.options.among(source.in_stock)):
                    return
                sketch.options = options
                self.launch(sketch, f"the group is short of its {desired} nodes")

    def _is_spare(self, node: NodeState) -> bool:
        used = self.cluster.nodes.used(node.name)
        return (
            node.ready
            and not node.leaving
            and node.annotations.get(_SCALE_DOWN_DISABLED, "").lower() != "true"
            and all(
                used.get(name, 0) < node.allocatable[name] * UTILIZATION_THRESHOLD
                for name in (CPU, MEMORY)
            )
            and all(map(self._may_evict, movable_pods(self.cloud, [node])))
        )

    def _may_evict(self, pod: PodState) -> bool:
        budgets, stated = self.cluster.budgets, pod.annotations.get(SAFE_TO_EVICT, "").lower()
        if stated == "false" or budgets.objection(pod):
            return False
        is_local = any(each.empty_dir or each.host_path for each in pod.shape.spec.volumes)
        is_system = pod.ref.namespace == "kube-system" and not budgets.covering(pod.shape)
        return stated == "true" or not (is_local or is_system or pod.owner is None)

    def _unneeded(self) -> dict[NodeState, NodeGroup]:
        """Nodes that could all go together."""
        found: dict[NodeState, NodeGroup] = {}
        consolidation = None
        for group in self.groups.values():
            members = self.members(group)
            surplus = sum(not node.leaving for node in members) - group.bounds[0]
            spare = list(filter(self._is_spare, members)) if surplus > 0 else []
            crowding = Counter(node.zone for node in members)
            while spare and surplus > 0:
                node = min(spare, key=lambda each: self._order(each, crowding))
                spare.remove(node)
                consolidation = consolidation or Consolidation(self.survey(), self.homeless())
                command = consolidation.replacing([*found, node])
                is_possible = isinstance(command, Command) and not command.replacements
                if is_possible and node.name not in consolidation.awaited:
                    found[node], surplus = group, surplus - 1
                    crowding[node.zone] -= 1
        return found

    def _order(self, node: NodeState, crowding: Counter[str | None]) -> tuple[float, ...]:
        pods = len(movable_pods(self.cloud, [node]))
        return self._unneeded_since.get(node, math.inf), pods, -crowding[node.zone]

    def _shrink(self) -> None:
        cluster, now = self.cluster, self.cluster.clock.now
        with cluster.budgets.only_evictions():
            unneeded = self._unneeded()
        self._unneeded_since = {node: self._unneeded_since.get(node, now) for node in unneeded}
        is_draining = any(node.leaving == "unneeded" for node in cluster.nodes)
        waits = []
        for node, group in unneeded.items():
            wait = max(self._unneeded_since[node], self._last_growth) + UNNEEDED_TIME - now
            is_empty = not movable_pods(self.cloud, [node])
            if wait > 1e-6:
                waits.append(wait)
            elif is_empty or not is_draining:  # it drains one node at a time
                is_draining |= not is_empty
                self._give_back(node, group)
        cluster.clock.cancel(self._alarm)
        if waits:
            self._alarm = cluster.clock.after(
                min(waits), Phase.CONTROLLERS, self._shrink, purpose=Purpose.WAIT
            )

    def _give_back(self, node: NodeState, group: NodeGroup) -> None:
        dismissal = Dismissal("unneeded", f"{self.name} removes {node.name}", TO_BE_DELETED)
        why = "for ten minutes under half of it was requested, and its pods fit elsewhere"
        mark(self.cluster, node, dismissal, Reason.NODE_LEAVING, f"{dismissal.cause}: {why}")
        self._desired[group.name] = len(self.members(group))
        self.drains.append(Termination(self.cluster, node, dismissal))
