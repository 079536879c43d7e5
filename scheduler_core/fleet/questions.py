"""The engine's questions, for a scenario that may be a fleet."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from scheduler_core.cluster.fleet_views import Pick
from scheduler_core.fleet.expansion import Manifest
from scheduler_core.fleet.result import FleetResult, pick_dict
from scheduler_core.fleet.run import FleetRun, declares_fleet
from scheduler_core.manifests.fields import closest
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.problems import InputError
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.meta import DEFAULT_NAMESPACE, Ref
from scheduler_core.scheduler.explanation import Explanation
from scheduler_core.simulation import questions
from scheduler_core.simulation.result import Result
from scheduler_core.simulation.run import Run

_EVENTS_BETWEEN_LOOKS = 2000


def start(scenario: Scenario, seed: int | None = None, until: float | None = None) -> Run:
    """The run of any scenario, before anything has happened."""
    return (FleetRun if declares_fleet(scenario) else Run)(scenario, seed, until)


def watched(
    scenario: Scenario,
    seed: int | None,
    until: float | None,
    look: Callable[[Run], None],
    *,
    keeps_events: bool = True,
) -> Result:
    """`simulate`, with a look at the run now and then."""
    if until is not None and not 0 <= until < math.inf:
        raise InputError.at(None, f"until must be a number of seconds, not {until}")
    with collection_paused():
        run = start(scenario, seed, until)
        while not run.ending:
            run.advance(_EVENTS_BETWEEN_LOOKS)
            look(run)
            if not keeps_events:
                run.take_events()
    return FleetResult(scenario, run) if isinstance(run, FleetRun) else Result(scenario, run)


def simulate(scenario: Scenario, seed: int | None = None, until: float | None = None) -> Result:
    """The whole run. `seed` and `until`, in seconds, take the place of the scenario's own."""
    return watched(scenario, seed, until, lambda run: None)


class PickExplanation(NamedTuple):
    pick: Pick
    manifests: list[Manifest]

    def to_dict(self) -> dict[str, Any]:
        return pick_dict(self.pick) | {"manifests": self.manifests}


def explain(scenario: Scenario, pod: str) -> Explanation | PickExplanation:
    """One scheduling attempt for the pending Pod `namespace/name`, among the objects as given.

    The name of a workload stands for one more of its pods. That of an App gives its first pick.
    """
    if not declares_fleet(scenario):
        return questions.explain(scenario, pod)
    namespace, _, name = pod.rpartition("/")
    run = FleetRun(scenario)
    if not (app := run.fleet.apps.get(Ref("App", namespace or DEFAULT_NAMESPACE, name))):
        meant = closest(name, [each.name for each in run.fleet.apps][:1000])
        advice = f"; did you mean {meant}?" if meant else ""
        raise InputError.at(None, f"in a fleet, name an App; there is no App {pod}{advice}")
    while not app.pick and not run.ending:
        run.advance(1)
    assert app.pick
    return PickExplanation(app.pick, run.fleet.manifests_of(app))
