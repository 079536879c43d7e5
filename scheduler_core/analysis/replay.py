"""Goes back to a moment of a run, to see what was not kept the first time."""

from scheduler_core.cluster.events import Event
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.scheduler.explanation import Explanation, with_lines
from scheduler_core.simulation.run import Run


def start(scenario: Scenario, seed: int | None = None, until: float | None = None) -> Run:
    """The run of any scenario, before anything has happened."""
    return Run(scenario, seed, until)


def play_to(run: Run, event: int) -> list[Event]:
    """Play until that many events have come. Returns those that came beyond."""
    log = run.cluster.log
    if len(log) < event:
        run.advance(event - len(log))
    return log.events[max(event - log.taken, 0) :]


def explain_decision(scenario: Scenario, run: Run, event: int) -> Explanation | None:
    """The scheduler's decision behind that event, from a run that has not reached it yet."""
    scheduler = run.plane.scheduler
    scheduler.explained = range(event, event + 1)
    play_to(run, event + 1)
    explanation = scheduler.explanations.get(event)
    return explanation and with_lines(explanation, scenario)
