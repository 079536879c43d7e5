"""What is wrong, and which edits might cure it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from scheduler_core.analysis.whatif.trials import Kind, Trial
from scheduler_core.manifests.editing import Draft
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Ref

Edit = Callable[[Draft], object]
"""A partial of a plain function, so that it can go to another process."""


class Remedy(NamedTuple):
    title: str
    edits: tuple[Edit, ...]


Ladder = tuple[Remedy, ...]
"""Ever larger doses of one remedy, of which the smallest that cures is offered."""


class Symptom(StrEnum):
    """The gravest first."""

    OUTAGE = "outage"
    RETIRED = "nodeRetired"
    OUT_OF_MEMORY = "outOfMemory"
    STUCK = "stuck"
    PENDING = "pending"
    NOT_SERVING = "notServing"
    STRANDED = "stranded"
    OVERLOADED = "overloaded"
    BUDGET_BROKEN = "budgetBroken"
    LOOP = "deschedulerLoop"
    SKEW = "skew"
    IDLE_DESCHEDULER = "deschedulerIdle"
    IDLE_RULE = "idleRule"

    @property
    def severity(self) -> str:
        rank = list(Symptom).index(self)
        if rank <= list(Symptom).index(Symptom.STUCK):
            return "critical"
        return "warning" if rank <= list(Symptom).index(Symptom.LOOP) else "notice"


AT_START = " at the start"
"""Ends the cause of a finding that may hide a like one in the failures."""


class Key(NamedTuple):
    workload: Ref | None
    symptom: Symptom
    cause: str


@dataclass(eq=False)
class Finding:
    workload: Ref | None
    symptom: Symptom
    cause: str
    """Tells it from others of that symptom. Findings that share it are one."""
    message: str
    origin: Origin | None
    ladders: list[Ladder] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    """Those that showed it. The message, the seed and the state are of the first."""
    seed: int = 0
    state: str = ""
    line: int | None = None
    is_by_luck: bool = False
    """Only some seeds show it."""

    @property
    def key(self) -> Key:
        return Key(self.workload, self.symptom, self.cause)


def merge(known: dict[Key, Finding], more: Iterable[Finding]) -> None:
    """The scenario's own steps count only for what nothing else shows."""
    for finding in more:
        earlier = known.setdefault(finding.key, finding)
        if earlier.trials[0].kind is Kind.STEPS and finding.trials[0].kind is not Kind.STEPS:
            known[finding.key] = finding
        elif earlier is not finding:
            earlier.trials += [
                each
                for each in finding.trials
                if each.kind is not Kind.STEPS and each not in earlier.trials
            ]
