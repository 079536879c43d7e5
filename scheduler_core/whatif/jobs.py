"""The jobs of a report. Each takes and returns plain data, so any process can do it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scheduler_core.manifests import recent
from scheduler_core.manifests.problems import Note, Problem
from scheduler_core.objects.base import Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.whatif import headroom, seed_sweep
from scheduler_core.whatif.baseline import Baseline, TrialResult
from scheduler_core.whatif.cells import Cell
from scheduler_core.whatif.coverage import Coverage, coverage_of
from scheduler_core.whatif.diagnoses import diagnose
from scheduler_core.whatif.effort import Effort, effort_for
from scheduler_core.whatif.findings import Finding, FindingKey, merge
from scheduler_core.whatif.fixes.proofs import Fix, Prover, Worst
from scheduler_core.whatif.selection import EVERYTHING, Selection
from scheduler_core.whatif.trials import START, STEPS, Trial


class Question(NamedTuple):
    source: str
    seed: int | None = None
    """None for the scenario's own."""
    moment: float | None = None
    """None for the settled state before any step."""
    selection: Selection = EVERYTHING


class MatrixPlan(NamedTuple):
    seed: int
    standing: dict[Ref, Cell]
    """Of the selected workloads."""
    trials: list[Trial]
    other_trials: list[Trial]
    """Those that are no row of the matrix."""
    scalable: list[Ref]
    effort: Effort
    warnings: tuple[Problem, ...]
    coverage: Coverage


class Rows(NamedTuple):
    cells: dict[Trial, dict[Ref, Cell]]
    findings: list[Finding]
    notes: list[Note]
    """The warnings that `run` gives while it plays the scenario."""
    shortage: headroom.Shortage


@lru_cache(maxsize=1)
def baseline_of(question: Question) -> Baseline:
    scenario = recent.loaded(question.source)
    seed = scenario.settings.seed if question.seed is None else question.seed
    return Baseline(scenario, seed, question.moment, question.selection)


def plan(question: Question) -> MatrixPlan:
    baseline, selection = baseline_of(question), question.selection
    standing = {ref: cell for ref, cell in baseline.standing.items() if selection.has(ref)}
    scalable = [ref for ref, each in baseline.views.items() if each.is_scalable and ref in standing]
    return MatrixPlan(
        baseline.seed,
        standing,
        baseline.trials,
        [START, *[STEPS] * baseline.has_own_run, *baseline.mid_run_trials],
        sorted(scalable, key=lambda ref: -standing[ref].desired),
        effort_for(baseline),
        baseline.scenario.warnings,
        coverage_of(baseline),
    )


def get_ready(question: Question) -> None:
    """Does now what the first jobs would have to wait for."""
    plan(question)
    _ = baseline_of(question).forks


def rows(question: Question, trials: Sequence[Trial]) -> Rows:
    baseline, cells, findings = baseline_of(question), {}, dict[FindingKey, Finding]()
    notes, shortage = list[Note](), headroom.Shortage()

    def take(trial: Trial, result: TrialResult) -> None:
        if trial != STEPS or question.selection.asks(None):
            merge(findings, diagnose(result))
        shortage.note(result)
        if result.is_failure:
            cells[trial] = {
                ref: each
                for ref, each in result.cells.items()
                if ref in baseline.standing and question.selection.has(ref)
            }
        else:
            notes.extend(result.run.warnings())

    for trial in trials:
        with baseline.trying(trial) as result:
            take(trial, result)
    return Rows(cells, list(findings.values()), notes, shortage)


def run_seeds(question: Question, seeds: Sequence[int]) -> list[seed_sweep.SeedResult]:
    baseline = baseline_of(question)
    return [seed_sweep.run_seed(baseline.varied(baseline.scenario, seed)) for seed in seeds]


def lines(question: Question, origins: Sequence[Origin]) -> dict[Origin, int]:
    """It parses the text again, so a report asks for all its lines at once."""
    return baseline_of(question).scenario.lines_of(origins)


def fixes(
    question: Question, finding: Finding, effort: Effort, worst: Worst, known: frozenset[FindingKey]
) -> tuple[FindingKey, list[Fix]]:
    return finding.key, Prover(baseline_of(question), finding, effort, worst, known).fixes()


def zone_headroom(question: Question, shortage: headroom.Shortage) -> headroom.ZoneHeadroom:
    return headroom.zone_headroom(baseline_of(question), shortage)


def spare_replicas(question: Question, workloads: Sequence[Ref]) -> dict[Ref, int]:
    return headroom.spare_replicas(baseline_of(question), workloads)
