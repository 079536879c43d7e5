"""What is wrong, and which edits might fix it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from scheduler_core.manifests.editing import Draft
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.whatif.cells import Cell
from scheduler_core.whatif.trials import MID_RUN, STEPS, Trial

Edit = Callable[[Draft], object]
"""A partial of a plain function, so that it can go to another process."""


class Remedy(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    caveat: str = ""
    """What the simulation cannot know about it, as a sentence."""
    names_pods: bool = False
    """It repairs one run. With another seed, other pods would need it."""


FixCandidates = tuple[Remedy, ...]
"""One remedy in growing sizes. The smallest that removes the finding is offered."""


class Symptom(StrEnum):
    """The most severe first."""

    BELOW_MINIMUM = "belowMinimum"
    OUTAGE = "outage"
    RETIRED = "nodeRetired"
    OUT_OF_MEMORY = "outOfMemory"
    STUCK = "stuck"
    PENDING = "pending"
    NOT_SERVING = "notServing"
    JOB_LOST = "jobLost"
    STRANDED = "stranded"
    REPLICAS_RESET = "replicasReset"
    RETURNS = "returnsToDrainedNode"
    OVERLOADED = "overloaded"
    SCALES_TOO_LOW = "scalesTooLow"
    BUDGET_BROKEN = "budgetBroken"
    LOOP = "deschedulerLoop"
    HOOK_LOST = "hookLost"
    SKEW = "skew"
    IDLE_DESCHEDULER = "deschedulerIdle"
    IDLE_RULE = "idleRule"

    @property
    def severity(self) -> str:
        if _RANKS[self] <= _RANKS[Symptom.STUCK]:
            return "critical"
        return "warning" if _RANKS[self] <= _RANKS[Symptom.LOOP] else "notice"


_RANKS = {symptom: rank for rank, symptom in enumerate(Symptom)}
LOSSES = (Symptom.BELOW_MINIMUM, Symptom.OUTAGE)
"""The workload has fewer serving pods than it needs."""


class Why(NamedTuple):
    """A finding's cause in one trial, for a reader who sees the workload and the outcome."""

    group: str
    """A code. Findings that share it can be shown as one row."""
    text: str
    advice: str = ""
    """What people usually do about it. Unlike a fix, it is not tried."""


class FindingKey(NamedTuple):
    workload: Ref | None
    symptom: Symptom
    cause: str
    at_start: bool


@dataclass(eq=False)
class Finding:
    workload: Ref | None
    symptom: Symptom
    cause: str
    """A code such as `noBudget`, or a name; never a sentence. Findings that share it are merged."""
    message: str
    origin: Origin | None
    suggestions: list[FixCandidates] = field(default_factory=list)
    at_start: bool = False
    """It is there before any failure, and may hide the same finding in a failure."""
    why: Why | None = None
    """By default, the message says why."""
    whys: dict[Trial, Why] = field(default_factory=dict)
    """By each trial that showed it. The message, the seed and the cell are of the first."""
    seed: int = 0
    cell: Cell | None = None
    spread: str = ""
    """Its serving pods by zone, like `2/2/0`."""
    relief: str = ""
    """What a fix achieves, as a clause, where the count of serving pods does not show it."""
    is_about_placement: bool = False
    """Another placement of the same pods could bring it back."""
    odds: tuple[int, int] | None = None
    """If only some seeds show it: how many, and of how many."""
    subject: Ref | None = None
    """The budget or quota that it is about. Accepting that accepts it, too."""
    cannot_start: bool = False
    """The workload so misses its objective, although no cell of the matrix shows that."""

    @property
    def gravity(self) -> tuple[int, bool, bool, int]:
        """The gravest sorts first: what never ends comes before a gap."""
        never_ends = self.symptom in LOSSES and bool(self.cell and self.cell.downtime == math.inf)
        severity = ("critical", "warning", "notice").index(self.symptom.severity)
        is_stuck = self.symptom is Symptom.STUCK
        return severity, not never_ends, not is_stuck, _RANKS[self.symptom]

    @property
    def trials(self) -> list[Trial]:
        return list(self.whys)

    @property
    def trial(self) -> Trial:
        """The one in which it is worst."""
        return next(iter(self.whys))

    @property
    def is_mid_run(self) -> bool:
        """A failure that was aimed at the Job's pod showed it, so no tie decides it."""
        return any(each.kind in MID_RUN for each in self.whys)

    @property
    def key(self) -> FindingKey:
        return FindingKey(self.workload, self.symptom, self.cause, self.at_start)


def _is_worse(new: Finding, old: Finding) -> bool:
    return bool(new.cell and old.cell and new.cell.downtime > old.cell.downtime)


def merge(known: dict[FindingKey, Finding], more: Iterable[Finding]) -> None:
    """The scenario's own steps count only for what nothing else shows."""
    for finding in more:
        earlier = known.setdefault(finding.key, finding)
        if earlier is finding or finding.trial == STEPS:
            continue
        if earlier.trial == STEPS:
            known[finding.key] = finding
        elif _is_worse(finding, earlier):
            known[finding.key] = finding
            finding.whys |= {t: why for t, why in earlier.whys.items() if t not in finding.whys}
        else:
            earlier.whys |= {t: why for t, why in finding.whys.items() if t not in earlier.whys}
