"""Builds each Ship's cluster, and gives it its share of the objects that are not the fleet's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from scheduler_core.cluster import chance
from scheduler_core.cluster.clock import Phase
from scheduler_core.cluster.events import Reason
from scheduler_core.cluster.state import Cluster
from scheduler_core.fleet.log import FleetLog, ShipLog
from scheduler_core.fleet.state import Fleet, ShipState
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.fleet import MAIN_SHIP, SHIP_LABEL, Hull, Ship
from scheduler_core.objects.meta import ApiObject, Ref
from scheduler_core.objects.nodes import NodeGroup
from scheduler_core.objects.steps import Entry
from scheduler_core.objects.times import format_duration
from scheduler_core.scheduler.wording import plural
from scheduler_core.simulation.control_plane import ControlPlane

_EVERY_SHIP, _FIRST_SHIP = "*", ""
_OF_ONE_CLUSTER = {"Node", "PersistentVolume", "CSINode"}
_OF_EVERY_CLUSTER = {"DaemonSet", "LimitRange"}


def _addressee(each: ApiObject) -> str:
    if named := each.metadata.labels.get(SHIP_LABEL):
        return named
    kind = each.ref.kind
    is_common = kind in _OF_EVERY_CLUSTER or not (each.namespaced or kind in _OF_ONE_CLUSTER)
    return _EVERY_SHIP if is_common else _FIRST_SHIP


class Shipyard:
    def __init__(
        self, fleet: Fleet, scenario: Scenario, on_ready: Callable[[ShipState], None]
    ) -> None:
        self._fleet, self._on_ready = fleet, on_ready
        self._blank = replace(scenario, entries=(), steps=(), text="", documents=(), warnings=())
        self._cargo: dict[Ref, Entry] = {}
        """What Ships that are built later may need."""
        self.planes: list[ControlPlane] = []

    def _takes(self, ship: ShipState, entry: Entry) -> bool:
        addressee = _addressee(entry.object)
        if addressee == _FIRST_SHIP:
            return ship is next(self._fleet.afloat())
        return addressee in (_EVERY_SHIP, ship.name)

    def deliver(self, entries: Sequence[Entry]) -> None:
        self._cargo |= {entry.object.ref: entry for entry in entries}
        for ship in self._fleet.afloat():
            if ship.plane and (share := [each for each in entries if self._takes(ship, each)]):
                ship.plane.apply(share)

    def forget(self, ref: Ref) -> None:
        self._cargo.pop(ref, None)

    def groups_of(self, hull: Hull, ship: str) -> tuple[NodeGroup, ...]:
        return tuple(map(self._blank.settings.built, hull.groups_for(ship)))

    def found_main(self) -> ShipState:
        settings = self._blank.settings
        groups = tuple(map(settings.built, settings.node_groups))
        ship = self._fleet.ships[MAIN_SHIP] = ShipState(MAIN_SHIP, FrozenMap(), groups, 0)
        return ship

    def declare(self, written: Ship, *, at_once: bool) -> None:
        for name in written.names:
            groups, labels = self.groups_of(written.spec, name), written.metadata.labels
            ship = self._fleet.ships.get(name)
            if ship and ship.phase != "Deleted":
                ship.labels, ship.own_address = labels, written.spec.load_balancer
                self._refit(ship, groups)
                continue
            ship = self._lay_down(name, labels, groups)
            ship.own_address = written.spec.load_balancer
            if at_once:
                self.launch(ship)
            else:
                self._order(ship, "a step declares it")

    def order_from_template(self, cause: str) -> ShipState:
        template = self._fleet.settings.ship_template
        assert template
        names = (f"{template.name}-{number}" for number in count(1))
        name = next(each for each in names if each not in self._fleet.ships)
        ship = self._lay_down(name, template.labels, self.groups_of(template, name))
        ship.is_from_template = True
        self._order(ship, cause)
        return ship

    def _lay_down(
        self, name: str, labels: FrozenMap[str], groups: tuple[NodeGroup, ...]
    ) -> ShipState:
        self._fleet.ships.pop(name, None)
        ship = self._fleet.ships[name] = ShipState(name, labels, groups, self._fleet.clock.now)
        return ship

    def _order(self, ship: ShipState, cause: str) -> None:
        delay = self._fleet.settings.ship_startup
        wording = "the Ship {0.name} is built"
        ship.timer = self._fleet.clock.after(delay, Phase.NODES, self.launch, ship, wording=wording)
        message = f"Fleet starts building {ship.name}: {cause}. It takes {format_duration(delay)}"
        self._fleet.tell_of_ship(ship, Reason.SHIP_ORDERED, message)

    def launch(self, ship: ShipState) -> None:
        fleet, flagship = self._fleet, self._fleet.cluster
        assert isinstance(flagship.log, FleetLog)
        cluster = Cluster(chance.draw(flagship.seed, ship.name, ship.created), flagship.epoch)
        cluster.clock, cluster.recurrences = flagship.clock, flagship.recurrences
        cluster.log = ShipLog(flagship.log, ship.name, fleet.restate)
        nodes = {node.ref: Entry(node) for group in ship.groups for node in group.nodes()}
        entries = nodes | {
            ref: each for ref, each in self._cargo.items() if self._takes(ship, each)
        }
        size = plural(sum(ref.kind == "Node" for ref in entries), "node")
        ship.phase, ship.timer = "Ready", None
        fleet.tell_of_ship(ship, Reason.SHIP_READY, f"The Ship {ship.name} is ready, with {size}")
        settings = replace(self._blank.settings, node_groups=ship.groups)
        scenario = replace(self._blank, entries=tuple(entries.values()), settings=settings)
        ship.plane = ControlPlane(scenario, cluster.seed, cluster=cluster)
        self.planes.append(ship.plane)
        asked, scheduler = fleet.flagship.scheduler, ship.plane.scheduler
        scheduler.explained, scheduler.explanations = asked.explained, asked.explanations
        self._on_ready(ship)

    def _refit(self, ship: ShipState, groups: tuple[NodeGroup, ...]) -> None:
        before = {node.name: node for group in ship.groups for node in group.nodes()}
        after = {node.name: node for group in groups for node in group.nodes()}
        ship.groups = groups
        self._fleet.tell_of_ship(ship, Reason.SHIP_UPDATED, f"The Ship {ship.name} is updated")
        if plane := ship.plane:
            plane.node_groups |= {group.name: group for group in groups}
            plane.apply([Entry(node) for name, node in after.items() if before.get(name) != node])
            for name in (name for name in before if name not in after):
                plane.delete(Ref("Node", "", name))

    def scrap(self, ship: ShipState) -> None:
        self._fleet.clock.cancel(ship.timer)
        ship.phase, ship.timer = "Deleted", None
        message = f"The Ship {ship.name} is deleted: its nodes go at once, with all their pods"
        self._fleet.tell_of_ship(ship, Reason.SHIP_DELETED, message)
        if plane := ship.plane:
            cluster, cause = plane.cluster, f"the Ship {ship.name} was deleted"
            for pod in list(cluster.pods.values()):
                cluster.remove_pod(pod, Reason.POD_GONE, "Its Ship is gone", cause)
            owned = {ref for refs in ship.apps.values() for ref in refs}
            for ref in [each for each in plane.workloads.controllers if each not in owned]:
                plane.delete(ref)
            for node in list(cluster.nodes):
                cluster.remove_node(node)
