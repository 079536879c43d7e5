"""What happens to each workload in a trial, counted from the events."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

from scheduler_core.cluster.events import Event, PodEvent, WorkloadEvent
from scheduler_core.objects.meta import Ref
from scheduler_core.whatif.objectives import Goal


class Verdict(StrEnum):
    """The worst first."""

    STUCK = "stuck"
    OUTAGE = "outage"
    DEGRADED = "degraded"
    RECOVERS = "recovers"
    UNAFFECTED = "unaffected"

    @property
    def badness(self) -> int:
        return _BADNESS[self]


_BADNESS = {verdict: rank for rank, verdict in enumerate(reversed(Verdict))}


class Gap(NamedTuple):
    """A time with too few serving pods."""

    began: float | None
    """In seconds after the trial's step. None if there were too few before the step."""
    seconds: float
    """Infinite if it never ends."""


@dataclass
class Cell:
    """The counts are of serving pods."""

    desired: int
    start: int
    lowest: int
    final: int
    floor: int = 0
    """What its budget needs."""
    goal: Goal = field(default_factory=Goal)
    history: tuple[tuple[float, int], ...] = ()
    """Each change of the count, in seconds after the trial's step."""
    went_down: bool = False
    """Its last serving pod stopped, while it wanted some."""
    is_stuck: bool = False
    follows_nodes: bool = False
    """It has a pod for each node, so a pod that goes with its node is no loss."""

    def gaps(self, enough: int) -> Iterator[Gap]:
        began: float | None = None
        is_short = self.start < enough
        for time, count in self.history:
            if is_short and count >= enough:
                yield Gap(began, round(time - (began or 0), 3))
            elif not is_short:
                began = time
            is_short = count < enough
        if is_short:
            yield Gap(began, math.inf)

    @property
    def needs(self) -> int:
        return min(self.goal.needs, self.desired) if self.follows_nodes else self.goal.needs

    @property
    def expected(self) -> int:
        """The count at which it has recovered."""
        return min(self.start, self.desired) if self.follows_nodes else self.start

    @property
    def outages(self) -> list[Gap]:
        """The times with fewer than it needs."""
        needs = self.needs
        if self.lowest >= needs and (self.final >= needs or not self.follows_nodes):
            return []
        gaps = list(self.gaps(needs))
        return [each for each in gaps if each.seconds == math.inf] if self.follows_nodes else gaps

    @property
    def downtime(self) -> float:
        """Infinite if it never ends."""
        outages = self.outages
        return round(sum(each.seconds for each in outages), 3) if outages else 0

    @property
    def recovery(self) -> float | None:
        """The longest time below its start, if it fell and came back."""
        longest = max((each.seconds for each in self.gaps(self.expected)), default=math.inf)
        return None if longest == math.inf else longest

    @property
    def is_down_too_long(self) -> bool:
        return self.downtime > self.goal.max_downtime

    @property
    def seconds_down(self) -> float:
        """Its downtime, without the time before it first had enough pods."""
        outages = self.outages
        return sum(each.seconds for each in outages if each.began is not None) if outages else 0

    @property
    def is_brought_down(self) -> bool:
        return self.seconds_down > self.goal.max_downtime

    @property
    def never_started(self) -> bool:
        return bool(self.desired) and not (self.start or self.final or self.history)

    @property
    def misses(self) -> bool:
        """Its objective, whether or not that is accepted."""
        return self.is_stuck or self.is_down_too_long or self.never_started

    @property
    def is_degraded(self) -> bool:
        return self.final < self.expected

    @property
    def is_below_budget(self) -> bool:
        return self.lowest < self.floor

    @property
    def verdict(self) -> Verdict:
        if self.is_stuck:
            return Verdict.STUCK
        if self.expected and not (self.final if self.follows_nodes else self.lowest):
            return Verdict.OUTAGE
        if self.is_degraded:
            return Verdict.DEGRADED
        return Verdict.RECOVERS if self.lowest < self.expected else Verdict.UNAFFECTED

    @property
    def loss(self) -> tuple[float, int, int]:
        """Orders cells by what is lost of the service."""
        expected = self.expected
        return self.downtime, max(expected - self.final, 0), expected - self.lowest

    @property
    def badness(self) -> tuple[int, float, int, int]:
        return self.verdict.badness, *self.loss

    def to_dict(self) -> dict[str, Any]:
        downtime = self.downtime
        return {
            "desired": self.desired,
            "lowest": self.lowest,
            "final": self.final,
            "needs": self.needs,
            "downtime": None if downtime == math.inf else downtime,
            "recovery": self.recovery,
            "belowBudget": self.is_below_budget,
            "missesObjective": self.misses,
            "verdict": self.verdict.value,
        }


class ServingCounter:
    """Counts each workload's serving pods. A pod without an owner is its own workload."""

    def __init__(self, like: "ServingCounter | None" = None) -> None:
        self.serving: Counter[Ref] = like.serving.copy() if like else Counter()
        self.desired: dict[Ref, int] = like.desired.copy() if like else {}
        self._counted_for: dict[Ref, Ref] = like._counted_for.copy() if like else {}

    def cell(self, workload: Ref) -> Cell:
        """As if nothing more were to happen."""
        count = self.serving[workload]
        return Cell(self.desired.get(workload, 1), count, count, count)

    def follow(self, events: Iterable[Event], since: float = 0) -> dict[Ref, Cell]:
        """A cell for each workload that the events touch. A dip of zero seconds is ignored."""
        cells: dict[Ref, Cell] = {}
        changes: dict[Ref, list[tuple[float, int]]] = {}
        for time, together in groupby(events, lambda event: event.time):
            touched: dict[Ref, Cell] = {}
            for event in together:
                if isinstance(event, WorkloadEvent):
                    self.desired[event.subject] = event.desired
                elif isinstance(event, PodEvent):
                    workload = event.workload or event.subject
                    if workload not in cells:
                        cells[workload], changes[workload] = self.cell(workload), []
                    touched[workload] = cells[workload]
                    self._count(event, workload)
            for workload, cell in touched.items():
                if (count := self.serving[workload]) != cell.final:
                    changes[workload].append((time - since, count))
                    cell.went_down |= not count and bool(self.desired.get(workload, 1))
                    cell.lowest, cell.final = min(cell.lowest, count), count
        for workload, cell in cells.items():
            cell.history = tuple(changes[workload])
        return cells

    def _count(self, event: PodEvent, workload: Ref) -> None:
        if earlier := self._counted_for.pop(event.subject, None):
            self.serving[earlier] -= 1
        if event.serving:
            self._counted_for[event.subject] = workload
            self.serving[workload] += 1
