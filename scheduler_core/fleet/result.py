"""The end of a fleet's run: a cluster's result over all Ships, and the fleet's own tables."""

from typing import Any

from scheduler_core.cluster.fleet_views import Pick
from scheduler_core.fleet.run import FleetRun
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.simulation.result import Result


def pick_dict(pick: Pick) -> dict[str, Any]:
    return {
        "chosen": pick.chosen,
        "summary": pick.summary,
        "ships": {
            each.ship: {
                "feasible": not each.objection,
                "reason": each.objection or None,
                "room": each.room,
                "fill": None if each.room is None else round(each.fill, 4),
            }
            for each in pick.verdicts
        },
    }


class FleetResult(Result):
    def __init__(self, scenario: Scenario, run: FleetRun) -> None:
        super().__init__(scenario, run)
        self._fleet, self._log = run.fleet, run.log

    def to_dict(self) -> dict[str, Any]:
        state, fleet = super().to_dict(), self._fleet
        built = [(ship.name, ship.plane.cluster) for ship in fleet.afloat() if ship.plane]
        of_node = {node.name: name for name, cluster in built for node in cluster.nodes}
        of_pod = {ref[1:]: name for name, cluster in built for ref in cluster.pods}
        for node in state["nodes"]:
            node["ship"] = of_node.get(node["name"])
        for pod in state["pods"]:
            pod["ship"] = of_pod.get((pod["namespace"], pod["name"]))
        for number, event in enumerate(state["events"], self._log.taken):
            event["ship"] = self._log.ship_of(number)
        state["ships"] = [
            {"name": ship.name, "status": ship.phase, "loadBalancer": fleet.address_of(ship)}
            for ship in fleet.afloat()
        ]
        state["apps"] = [
            {
                "namespace": app.ref.namespace,
                "name": app.name,
                "status": app.phase,
                "ship": app.home.name if app.home else None,
                "priority": app.priority,
                "desired": app.replicas,
                "serving": app.home.serving(app) if app.home else 0,
                "why": app.pick.summary if app.pick else None,
            }
            for app in fleet.apps.values()
        ]
        state["dns"] = {
            fleet.host_of(app): fleet.address_of(app.home)
            for app in fleet.apps.values()
            if app.home
        }
        return state
