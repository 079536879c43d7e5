"""What goes wrong for each workload: the outcome from the matrix, and the cause from a finding."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import Enum

from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.scheduler.wording import plural
from scheduler_core.whatif.cells import Cell
from scheduler_core.whatif.findings import LOSSES, Finding, Symptom, Why
from scheduler_core.whatif.results import Results
from scheduler_core.whatif.trials import MID_RUN, START, Trial, TrialKind
from scheduler_core.whatif.wording import spoken
from scheduler_core.whatif.workload_views import is_service


class Fate(Enum):
    """The worst first. Each has a label and a tone."""

    QUORUM = "Loses quorum", "bad"
    TOO_FEW = "Too few serve", "bad"
    DOWN = "Stays down", "bad"
    NOT_STARTED = "Cannot start", "bad"
    BLOCKED = "Cannot run", "bad"
    DRAIN = "Blocks a drain", "bad"
    ROLLOUT = "Rollout stalls", "bad"
    MEMORY = "Out of memory", "bad"
    GAP = "Down a while", "warn"
    JOB = "Job is lost", "warn"
    SHORT = "Stays short", "warn"
    RISK = "At risk", "warn"
    NOTICE = "Notice", "none"
    ALLOWED = "Down, as allowed", "ok"
    DIP = "Keeps serving", "ok"
    UNTOUCHED = "Untouched", "none"

    def __init__(self, label: str, tone: str) -> None:
        self.label, self.tone = label, tone
        self.rank = len(type(self).__members__)

    @property
    def is_trouble(self) -> bool:
        return self.tone in ("bad", "warn")


_SHORTAGES = (Symptom.PENDING, Symptom.NOT_SERVING, Symptom.STRANDED)
_OF_SERVING = (*LOSSES, Symptom.RETIRED, Symptom.OUT_OF_MEMORY, *_SHORTAGES)
_RISKS = {
    Symptom.PENDING: "has pods that stay Pending",
    Symptom.NOT_SERVING: "has pods that do not serve",
    Symptom.STRANDED: "has pods that are not replaced",
    Symptom.REPLICAS_RESET: "loses pods to an apply",
    Symptom.RETURNS: "returns to the drained node",
    Symptom.OVERLOADED: "has too few pods for its load",
    Symptom.SCALES_TOO_LOW: "may be scaled down too far",
    Symptom.BUDGET_BROKEN: "loses more pods than its budget allows",
    Symptom.LOOP: "is evicted again and again",
}
_FIXED_PREDICATES = {
    Fate.BLOCKED: "cannot run",
    Fate.DRAIN: "blocks the drain",
    Fate.ROLLOUT: "does not finish updating",
    Fate.MEMORY: "runs out of memory",
    Fate.JOB: "does not finish",
    Fate.UNTOUCHED: "loses no pod",
}


@dataclass(eq=False)
class Problem:
    workload: Ref | None
    fate: Fate
    trial: Trial
    cell: Cell | None
    seed: int
    findings: list[Finding] = field(default_factory=list)
    """The first names the cause."""
    accepted: str | None = None
    is_new: bool = True
    """It is worse than in the baseline, or there is no baseline."""
    is_in_matrix: bool = True

    @property
    def why(self) -> Why:
        if not self.findings:
            return Why("", "")
        first = self.findings[0]
        return first.whys.get(self.trial) or first.whys[first.trial]

    @property
    def about(self) -> Ref | None:
        """The narrowest object by which it can be accepted."""
        return (self.findings[0].subject if self.findings else None) or self.workload

    @property
    def origin(self) -> Origin | None:
        return self.findings[0].origin if self.findings else None

    @property
    def odds(self) -> tuple[int, int] | None:
        return self.findings[0].odds if self.findings else None

    @property
    def predicate(self) -> str:
        """What happens, as the rest of a sentence about the workload."""
        cell, fate = self.cell, self.fate
        if fate in _FIXED_PREDICATES or not cell or fate in (Fate.RISK, Fate.NOTICE):
            return _FIXED_PREDICATES.get(fate) or _RISKS.get(self.findings[0].symptom, "is at risk")
        if fate is Fate.DIP and cell.follows_nodes and self.trial.kind is not TrialKind.RESTART:
            return "loses pods only with their nodes"
        counts = f"{cell.final:,} of {plural(cell.desired, 'pod')}"
        if fate in (Fate.GAP, Fate.ALLOWED):
            what = (
                "is down" if cell.needs == 1 else f"has fewer than the {cell.needs} pods it needs"
            )
            return f"{what} for {spoken(cell.seconds_down)}"
        return {
            Fate.QUORUM: f"loses its quorum: it stays at {counts}, and needs {cell.needs}",
            Fate.TOO_FEW: f"stays at {counts}, and needs {cell.needs}",
            Fate.DOWN: "stays down",
            Fate.NOT_STARTED: f"has {counts} serving"
            + f", and needs {cell.needs}" * (cell.needs > 1),
            Fate.SHORT: f"stays at {counts}",
            Fate.DIP: f"dips to {cell.lowest:,} of {plural(cell.desired, 'pod')}, and recovers",
        }[fate]

    @property
    def is_miss(self) -> bool:
        """The workload misses its objective in the matrix."""
        if self.fate in (Fate.DRAIN, Fate.BLOCKED):
            return self.is_in_matrix
        serves = self.workload is not None and is_service(self.workload)
        return self.is_in_matrix and serves and bool(self.cell and self.cell.misses)

    @property
    def seconds_down(self) -> float:
        return self.cell.seconds_down if self.cell else 0

    @property
    def order(self) -> tuple[bool, bool, int, bool, float]:
        rank, length = self.fate.rank, self.seconds_down
        return bool(self.accepted), not self.is_new, rank, not self.is_in_matrix, -length


def _serving_fate(cell: Cell) -> Fate:
    down = cell.seconds_down
    if down and cell.is_brought_down:
        if down < math.inf:
            return Fate.GAP
        if cell.goal.is_quorum:
            return Fate.QUORUM
        return Fate.TOO_FEW if cell.final else Fate.DOWN
    if cell.is_degraded:
        return Fate.SHORT
    if down:
        return Fate.ALLOWED
    return Fate.DIP if cell.lowest < cell.expected else Fate.UNTOUCHED


def _fate_of(finding: Finding) -> Fate:
    """For one that no cell of the matrix shows."""
    if finding.symptom.severity == "notice":
        return Fate.NOTICE
    if finding.cannot_start:
        return Fate.BLOCKED
    if finding.symptom is Symptom.STUCK:
        return Fate.DRAIN if finding.cause == "drain" else Fate.ROLLOUT
    if (
        finding.symptom in (*LOSSES, Symptom.RETIRED)
        and finding.cell
        and finding.cell.is_brought_down
    ):
        return _serving_fate(finding.cell)
    named = {Symptom.OUT_OF_MEMORY: Fate.MEMORY, Symptom.JOB_LOST: Fate.JOB}
    return named.get(finding.symptom, Fate.RISK)


def _worst_first(cell: Cell) -> tuple[int, float, int, int]:
    downtime, short, dip = cell.loss
    return _serving_fate(cell).rank, -downtime, -short, -dip


def _worst_cells(
    standing: Cell, cells: list[tuple[Trial, Cell]]
) -> Iterator[tuple[Fate, list[tuple[Trial, Cell]]]]:
    """Each separate way in which a workload suffers, with the cells that show it, worst first."""
    if never_starts := standing.misses:
        yield Fate.NOT_STARTED, [(START, standing)]
    groups: dict[bool, list[tuple[Trial, Cell]]] = {}
    for each in cells:
        groups.setdefault(each[0].kind is TrialKind.RESTART, []).append(each)
    for is_rollout, own in sorted(groups.items()):
        if stuck := [each for each in own if each[1].is_stuck]:
            yield Fate.ROLLOUT if is_rollout else Fate.DRAIN, stuck
        if not never_starts:
            own.sort(key=lambda each: _worst_first(each[1]))
            yield _serving_fate(own[0][1]), own


def _explains(finding: Finding, fate: Fate, trials: Collection[Trial]) -> bool:
    if fate is Fate.NOT_STARTED:
        return finding.symptom in (*_SHORTAGES, Symptom.OUT_OF_MEMORY) and START in finding.whys
    symptoms = (Symptom.STUCK,) if fate in (Fate.DRAIN, Fate.ROLLOUT) else _OF_SERVING
    return finding.symptom in symptoms and any(each in trials for each in finding.whys)


def _of_workload(
    results: Results, ref: Ref, cells: list[tuple[Trial, Cell]], findings: list[Finding]
) -> list[Problem]:
    """It takes the findings that it uses out of `findings`."""
    standing, seed, found = results.plan.standing[ref], results.plan.seed, list[Problem]()
    used: set[Finding] = set()
    for fate, shown in _worst_cells(standing, cells):
        worse = [each for each in shown if fate.is_trouble and results.is_worse(ref, *each)]
        if results.earlier and worse and fate not in (Fate.NOT_STARTED, Fate.DRAIN, Fate.ROLLOUT):
            fate = _serving_fate(worse[0][1])
        trial, cell = (worse or shown)[0]
        trials = {each for each, _ in shown} if fate.is_trouble else set()
        own = [each for each in findings if each.seed == seed and _explains(each, fate, trials)]
        own.sort(key=lambda each: trial not in each.whys)
        # An outage with another cause needs another fix, so it is a problem of its own.
        own[1:] = [f for f in own[1:] if f.symptom in _SHORTAGES or f.is_about_placement]
        own = own if own and trial in own[0].whys else []
        if own and own[0] in used and not (worse and results.earlier):
            continue  # the same cause has a worse outcome in another failure
        used.update(own)
        found.append(
            Problem(ref, fate, trial, cell, seed, own, standing.goal.accepted, bool(worse))
        )
    findings[:] = [each for each in findings if each not in used]
    if troubles := [each for each in found if each.fate.is_trouble]:
        return troubles
    untouched = Problem(ref, Fate.UNTOUCHED, START, standing, seed, is_new=False)
    calm = min(found, key=lambda each: each.fate.rank, default=untouched)
    calm.accepted = None
    return [calm]


def problems_of(results: Results, trials: Collection[Trial] | None = None) -> list[Problem]:
    """The worst first. Without `trials`: of the whole report, with the scenario's own steps."""
    cells: dict[Ref, list[tuple[Trial, Cell]]] = defaultdict(list)
    for trial in results.cells if trials is None else trials:
        for ref, cell in results.cells.get(trial, {}).items():
            cells[ref].append((trial, cell))
    asked = {(each.kind, each.target) for each in trials or ()}
    kinds = {kind for kind, _ in asked} if len(asked) > 1 else set()
    # A Job's trial of its own belongs to a whole question, and to none of its single failures.
    partly = {each.topic for each in results.plan.trials if (each.kind, each.target) not in asked}
    aimed = [each for each in map(Trial, MID_RUN) if asked and each.topic not in partly]
    asked |= {(each.kind, each.target) for each in aimed}
    kinds |= {each.kind for each in aimed}
    findings: dict[Ref | None, list[Finding]] = defaultdict(list)
    for each in results.findings:
        # With another seed its pods are on other nodes, so only the kind of failure counts.
        is_asked = any(
            (trial.kind, trial.target) in asked
            or (trial.kind in kinds and each.seed != results.plan.seed)
            for trial in each.whys
        )
        is_always_so = each.cannot_start or (each.at_start and each.symptom in _SHORTAGES)
        is_always_so |= each.symptom is Symptom.JOB_LOST and START in each.whys
        if trials is None or is_asked or is_always_so:
            findings[each.workload].append(each)
    found: list[Problem] = []
    for ref in results.plan.standing:
        own = _of_workload(results, ref, cells[ref], findings[ref])
        is_calm = not own[0].fate.is_trouble
        if not (is_calm and any(_fate_of(each).is_trouble for each in findings[ref])):
            found += own
    for each in (finding for rest in findings.values() for finding in rest):
        trial = next((t for t in each.whys if t.kind in kinds or t in (trials or ())), each.trial)
        problem = Problem(each.workload, _fate_of(each), trial, each.cell, each.seed, [each])
        problem.accepted, problem.is_new = results.accepted(each), results.is_new(each)
        is_row = trial in results.cells or each.cannot_start
        problem.is_in_matrix = is_row and each.seed == results.plan.seed
        found.append(problem)
    return sorted(found, key=lambda each: each.order)
