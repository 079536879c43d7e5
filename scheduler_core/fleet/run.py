"""A fleet's run: every Ship on one clock, and each step sent to the Ships that it is about."""

from dataclasses import replace
from math import inf

from scheduler_core.cluster.clock import Timer
from scheduler_core.cluster.state import Cluster
from scheduler_core.fleet.actions import perform
from scheduler_core.fleet.api import FlagShipApi
from scheduler_core.fleet.log import FleetLog
from scheduler_core.fleet.operator import Operator
from scheduler_core.fleet.state import Fleet
from scheduler_core.manifests.assumptions import applied
from scheduler_core.manifests.problems import Note
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.base import Origin
from scheduler_core.objects.fleet import is_fleet
from scheduler_core.objects.settings import Settings
from scheduler_core.objects.steps import Action
from scheduler_core.scheduler.wording import listed
from scheduler_core.simulation.control_plane import ControlPlane
from scheduler_core.simulation.run import Ending, Run, Why

_MOST_WARNINGS = 20


def declares_fleet(scenario: Scenario) -> bool:
    return is_fleet(scenario.entries) or is_fleet(applied(scenario.steps))


class FleetRun(Run):
    """Its `plane` and `cluster` are the FlagShip's, which has no nodes. `planes` are the Ships'."""

    def _start(self, scenario: Scenario) -> ControlPlane:
        cluster = Cluster(self.seed, scenario.epoch)
        self.log = cluster.log = FleetLog()
        empty = replace(scenario, entries=(), settings=Settings())
        plane = ControlPlane(empty, self.seed, cluster=cluster)
        self.fleet = Fleet(plane)
        self.operator = Operator(self.fleet, scenario)
        self.api = FlagShipApi(self.operator)
        self.api.start(scenario.entries)
        return plane

    @property
    def planes(self) -> list[ControlPlane]:
        return self.operator.shipyard.planes

    def advance(self, events: float = inf) -> None:
        explained = self.plane.scheduler.explained
        for plane in self.planes:
            plane.scheduler.explained = explained
        super().advance(events)

    def _end_if_over(self, upcoming: Timer | None) -> None:
        super()._end_if_over(upcoming)
        if self.ending and self.ending.why is Why.REST:
            self.ending = Ending(Why.REST, "The fleet is at rest")

    def _perform(self, action: Action) -> None:
        perform(self.api, action)

    def _size_now(self) -> int:
        return super()._size_now() + len(self.fleet.apps)

    def warnings(self) -> list[Note]:
        homeless: dict[tuple[Origin | None, str], list[str]] = {}
        for app in self.operator.waiting:
            if app.pick and not app.pick.chosen and not (app.home and app.home.is_up):
                homeless.setdefault((app.origin, app.pick.summary), []).append(app.name)
        notes = [
            Note(origin, f"{listed(names)} {'has' if len(names) == 1 else 'have'} no Ship: {why}")
            for (origin, why), names in list(homeless.items())[:_MOST_WARNINGS]
        ]
        assumed = dict.fromkeys(note for plane in self.planes for note in plane.notes)
        return [*assumed, *super().warnings(), *notes]
