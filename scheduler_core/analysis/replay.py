"""Goes back to a moment of a run, to see what was not kept the first time."""

from scheduler_core.cluster.events import Event, Notice
from scheduler_core.cluster.fleet_views import AppView
from scheduler_core.fleet.questions import PickExplanation, start
from scheduler_core.fleet.run import FleetRun
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.scheduler.explanation import Explanation, with_lines
from scheduler_core.simulation.run import Run

__all__ = ["explain_decision", "play_to", "start"]


def play_to(run: Run, event: int) -> list[Event]:
    """Play until that many events have come. Returns those that came beyond."""
    log = run.cluster.log
    if len(log) < event:
        run.advance(event - len(log))
    return log.events[max(event - log.taken, 0) :]


def explain_decision(
    scenario: Scenario, run: Run, event: int
) -> Explanation | PickExplanation | None:
    """The scheduler's or Fleet's decision behind that event, from a run that is not past it."""
    scheduler, log = run.plane.scheduler, run.cluster.log
    scheduler.explained = range(event, event + 1)
    play_to(run, event + 1)
    if isinstance(run, FleetRun) and log.taken <= event < len(log):
        found = log.events[event - log.taken]
        if isinstance(found, Notice) and isinstance(found.state, AppView) and found.state.pick:
            app = run.fleet.apps.get(found.subject)
            return PickExplanation(found.state.pick, run.fleet.manifests_of(app) if app else [])
    explanation = scheduler.explanations.get(event)
    return explanation and with_lines(explanation, scenario)
