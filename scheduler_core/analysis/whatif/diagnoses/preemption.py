"""Preemptions that break a budget."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import more_nodes
from scheduler_core.analysis.whatif.findings import Finding, Symptom
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.cluster.events import PodEvent, Reason


def findings(scene: Scene) -> Iterator[Finding]:
    victims = {
        each.workload or each.subject: each
        for each in scene.events
        if each.reason is Reason.PREEMPTED and isinstance(each, PodEvent)
    }
    for subject in scene.subjects if victims else ():
        event, cell = victims.get(subject.ref), scene.cell(subject.ref)
        if not event or not (cell.is_below_budget or len(subject.serving) < subject.floor):
            continue
        budget = subject.budgets[0].object
        message = (
            f"{scene.trial.when}, {event.subject.name} is preempted in spite of the budget "
            f"{budget.name}: {event.cause}. That is by design: the scheduler spares a budget only "
            "if it has other victims."
        )
        written = scene.written.get(budget.ref)
        ladders = [more_nodes.more_nodes(scene.study, [subject.spec])]
        origin = written.origin if written else None
        yield Finding(subject.ref, Symptom.BUDGET_BROKEN, "", message, origin, ladders)
