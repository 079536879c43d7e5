"""The results of a report's jobs, as they come in, and the verdict that follows from them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum

from scheduler_core.manifests.problems import Note, Problem
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.whatif import seed_sweep
from scheduler_core.whatif.cells import Cell
from scheduler_core.whatif.diagnoses.losses import IN_STEPS
from scheduler_core.whatif.findings import LOSSES, Finding, FindingKey, Symptom, merge
from scheduler_core.whatif.fixes.proofs import Fix, Worst, note_worst
from scheduler_core.whatif.headroom import Shortage, ZoneHeadroom
from scheduler_core.whatif.jobs import MatrixPlan, Rows
from scheduler_core.whatif.selection import Topic
from scheduler_core.whatif.trials import START, STEPS, Trial

_GROWTH, _SLACK = 1.5, 30
"""An outage is worse than the baseline's if it is over so many times as long, plus seconds."""


class ReportVerdict(StrEnum):
    UNSAFE = "unsafe"
    AT_RISK = "at-risk"
    INCOMPLETE = "incomplete"
    SAFE = "safe"


def _longest(cell: Cell) -> float:
    return max((each.seconds for each in cell.outages), default=0)


def _is_worse(cell: Cell, before: Cell) -> bool:
    """Small differences come from other ties, so they do not count."""
    if cell.is_stuck > before.is_stuck or cell.misses > before.misses:
        return True
    if cell.is_down_too_long:
        if not before.is_down_too_long or _longest(cell) > _longest(before) * _GROWTH + _SLACK:
            return True
        return cell.downtime == math.inf and cell.final < before.final
    return cell.is_degraded and not (before.is_degraded or before.is_down_too_long or cell.misses)


class Results:
    def __init__(self, plan: MatrixPlan, earlier: "Results | None" = None) -> None:
        self.plan = plan
        self.earlier = earlier
        """Those of `--baseline`. Only what is worse than there fails the check."""
        self.cells: dict[Trial, dict[Ref, Cell]] = {}
        self.worst: Worst = {}
        self.seed_results: list[seed_sweep.SeedResult] = []
        self.is_judged = False
        """The matrix and the other seeds have all been tried."""
        self.lines: dict[Origin, int] = {}
        self.fixes: dict[FindingKey, list[Fix]] = {}
        self.shortage = Shortage()
        self.zone_headroom: ZoneHeadroom | None = None
        self.spare_replicas: dict[Ref, int] = {}
        self._notes: dict[Note, None] = dict.fromkeys(plan.coverage.notes)
        self._findings: dict[FindingKey, Finding] = {}

    def add_rows(self, rows: Rows) -> None:
        self.cells |= rows.cells
        self._notes |= dict.fromkeys(rows.notes)
        self.shortage.add(rows.shortage)
        merge(self._findings, rows.findings)
        for trial, cells in rows.cells.items():
            note_worst(self.worst, trial, cells)

    def add_seed_findings(self) -> None:
        """Call it after the last seed has run."""
        total = len(self.seed_results)
        for key, seen in seed_sweep.findings_by_key(self.seed_results).items():
            if key not in self._findings:
                message = seed_sweep.in_runs(len(seen), total, seen[0].message)
                self._findings[key] = replace(seen[0], message=message)
            is_luck = len(seen) < total and not self._findings[key].is_mid_run
            self._findings[key].odds = (len(seen), total) if is_luck else None
        self.is_judged = True

    @property
    def has_whole_matrix(self) -> bool:
        return self.is_judged or self.cells.keys() >= set(self.plan.trials)

    def has_answered(self, topic: Topic) -> bool:
        """All of its failures have been tried, and no other seed is still to come."""
        own = (each for each in self.plan.trials if each.topic is topic)
        return self.is_judged or not (self.plan.effort.seeds or set(own) - self.cells.keys())

    def add_note(self, message: str) -> None:
        self._notes[Note(None, message)] = None

    def origins(self) -> list[Origin]:
        """Of all that is shown with a line."""
        shown = (*(each.origin for each in self.findings), *(each.origin for each in self._notes))
        return list(filter(None, shown))

    def line_of(self, origin: Origin | None) -> int | None:
        return self.lines.get(origin) if origin else None

    @property
    def warnings(self) -> list[Problem]:
        noted = (Problem(self.line_of(origin), message) for origin, message in self._notes)
        return [*self.plan.warnings, *noted]

    @property
    def known_keys(self) -> frozenset[FindingKey]:
        return frozenset(self._findings)

    @property
    def in_order_found(self) -> list[Finding]:
        """A finding keeps its position as more come."""
        return list(self._findings.values())

    def accepted(self, finding: Finding) -> str | None:
        """The reason that was given."""
        for ref in (finding.workload, finding.subject):
            if ref and (goal := self.plan.coverage.goals.get(ref)) and goal.accepted:
                return goal.accepted
        return None

    @property
    def findings(self) -> list[Finding]:
        """The gravest first, and the accepted ones last."""
        found = [
            f
            for f in self._findings.values()
            if self.plan.coverage.selection.has(f.workload or f.subject)
        ]
        down = {each.workload for each in found if each.symptom in LOSSES and each.trial != STEPS}
        told = (each for each in found if not (each.cause == IN_STEPS and each.workload in down))
        return sorted(told, key=lambda f: (bool(self.accepted(f)), *f.gravity))

    def worth_fixing(self) -> list[Finding]:
        """The gravest first, but one of each cause before a second of any."""
        seen: dict[tuple[Symptom, str], int] = {}
        turns: dict[Finding, tuple[bool, bool, int]] = {}
        for each in self.findings:
            if each.suggestions and not self.accepted(each):
                like = each.symptom, each.whys[each.trial].group
                seen[like] = seen.get(like, 0) + 1
                turns[each] = not self.is_new(each), each.symptom.severity != "critical", seen[like]
        return sorted(turns, key=turns.__getitem__)

    def outcomes(self) -> Iterator[tuple[Ref, Trial, Cell]]:
        """The start, and every cell that a failure touched. Accepted workloads are left out."""
        for trial, cells in {START: self.plan.standing, **self.cells}.items():
            yield from ((ref, trial, cell) for ref, cell in cells.items() if not cell.goal.accepted)

    def is_miss(self, finding: Finding) -> bool:
        """It shows a missed objective that no cell shows, with the matrix's seed."""
        if finding.cannot_start:
            return finding.seed == self.plan.seed
        # A Job is not in the matrix, but its pod can leave a drain stuck.
        is_of_job = finding.workload in self.plan.coverage.jobs
        return is_of_job and finding.symptom is Symptom.STUCK and finding.trial in self.cells

    def _misses(self) -> list[Finding]:
        return [each for each in self.findings if self.is_miss(each) and not self.accepted(each)]

    @property
    def has_workloads(self) -> bool:
        return bool(self.plan.standing or self.plan.coverage.jobs or self.plan.coverage.later)

    @property
    def verdict(self) -> ReportVerdict:
        cells = [cell for _, _, cell in self.outcomes()]
        if any(each.misses for each in cells) or self._misses():
            return ReportVerdict.UNSAFE
        counted = (each for each in self.findings if not self.accepted(each))
        is_grave = any(each.symptom.severity != "notice" for each in counted)
        if is_grave or any(each.is_degraded for each in cells):
            return ReportVerdict.AT_RISK
        if self.plan.coverage.unknown or not (self.is_judged and self.has_workloads):
            return ReportVerdict.INCOMPLETE
        return ReportVerdict.SAFE

    def is_new(self, finding: Finding) -> bool:
        before = self.earlier and self.earlier._findings.get(finding.key)
        return not before or finding.cannot_start > before.cannot_start

    def is_worse(self, ref: Ref, trial: Trial, cell: Cell) -> bool:
        """Than the baseline's worst in that kind of failure, as its pods may be on other nodes."""
        if not self.earlier or not (standing := self.earlier.plan.standing.get(ref)):
            return True
        before = self.earlier.worst.get((trial.kind, ref), [])
        if not all(_is_worse(cell, each) for each in (standing, *before)):
            return False
        shown = [f for f in self._findings.values() if f.workload == ref and trial in f.whys]
        shown = [f for f in shown if f.symptom in LOSSES] or shown
        is_bad_luck = bool(shown) and all(f.odds and not self.is_new(f) for f in shown)
        return not is_bad_luck

    def fails(self, level: str) -> bool:
        """`level` is as in `--fail-on`."""
        if level == "never":
            return False
        findings = self.findings if level == "finding" else self._misses()
        return any(
            (cell.misses or (level == "degraded" and cell.is_degraded))
            and self.is_worse(ref, trial, cell)
            for ref, trial, cell in self.outcomes()
        ) or any(self.is_new(each) and not self.accepted(each) for each in findings)
