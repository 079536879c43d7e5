"""How each workload fares in a trial, read from the events alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import Any

from scheduler_core.cluster.events import Event, PodEvent, WorkloadEvent
from scheduler_core.objects.meta import Ref


class Verdict(StrEnum):
    """The worst first."""

    STUCK = "stuck"
    OUTAGE = "outage"
    DEGRADED = "degraded"
    RECOVERS = "recovers"
    UNAFFECTED = "unaffected"

    @property
    def badness(self) -> int:
        return list(reversed(Verdict)).index(self)


@dataclass
class Cell:
    """The counts are of serving pods."""

    desired: int
    start: int
    lowest: int
    final: int
    floor: int = 0
    """What its budget needs."""
    recovery: float | None = None
    """Seconds until it was back at its start for good, if it fell and came back."""
    went_dark: bool = False
    """Its last serving pod stopped, while it wanted some."""
    is_stuck: bool = False

    @property
    def is_below_budget(self) -> bool:
        return self.lowest < self.floor

    @property
    def verdict(self) -> Verdict:
        if self.is_stuck:
            return Verdict.STUCK
        if self.start and not self.lowest:
            return Verdict.OUTAGE
        if self.final < self.start:
            return Verdict.DEGRADED
        return Verdict.RECOVERS if self.lowest < self.start else Verdict.UNAFFECTED

    @property
    def badness(self) -> tuple[int, int, int]:
        return self.verdict.badness, -self.final, -self.lowest

    def to_dict(self) -> dict[str, Any]:
        return {
            "desired": self.desired,
            "lowest": self.lowest,
            "final": self.final,
            "recovery": self.recovery,
            "belowBudget": self.is_below_budget,
            "verdict": self.verdict.value,
        }


class Gauge:
    """Counts each workload's serving pods. A pod without an owner is its own workload."""

    def __init__(self, like: "Gauge | None" = None) -> None:
        self.serving: Counter[Ref] = like.serving.copy() if like else Counter()
        self.desired: dict[Ref, int] = like.desired.copy() if like else {}
        self._counted_for: dict[Ref, Ref] = like._counted_for.copy() if like else {}

    def cell(self, workload: Ref) -> Cell:
        """As if nothing more were to happen."""
        count = self.serving[workload]
        return Cell(self.desired.get(workload, 1), count, count, count)

    def follow(self, events: Iterable[Event], since: float = 0) -> dict[Ref, Cell]:
        """A cell for each workload that the events touch. A dip that takes no time is none."""
        cells: dict[Ref, Cell] = {}
        for time, together in groupby(events, lambda event: event.time):
            touched: dict[Ref, Cell] = {}
            for event in together:
                if isinstance(event, WorkloadEvent):
                    self.desired[event.subject] = event.desired
                elif isinstance(event, PodEvent):
                    workload = event.workload or event.subject
                    if workload not in cells:
                        cells[workload] = self.cell(workload)
                    touched[workload] = cells[workload]
                    self._count(event, workload)
            for workload, cell in touched.items():
                self._note(workload, cell, time - since)
        return cells

    def _count(self, event: PodEvent, workload: Ref) -> None:
        if earlier := self._counted_for.pop(event.subject, None):
            self.serving[earlier] -= 1
        if event.serving:
            self._counted_for[event.subject] = workload
            self.serving[workload] += 1

    def _note(self, workload: Ref, cell: Cell, elapsed: float) -> None:
        count = self.serving[workload]
        cell.went_dark |= bool(cell.final and not count and self.desired.get(workload, 1))
        if count < cell.start:
            cell.recovery = None
        elif cell.final < cell.start:
            cell.recovery = round(elapsed, 3)
        cell.lowest, cell.final = min(cell.lowest, count), count
