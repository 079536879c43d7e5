"""The pieces of an inquiry. Each takes and returns plain data, so any process can do it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from scheduler_core.analysis.whatif import headroom, luck
from scheduler_core.analysis.whatif.cells import Cell
from scheduler_core.analysis.whatif.diagnoses import diagnose
from scheduler_core.analysis.whatif.effort import Effort, effort_for
from scheduler_core.analysis.whatif.findings import Finding, Key, merge
from scheduler_core.analysis.whatif.proofs import Fix, Prover, Worst
from scheduler_core.analysis.whatif.study import Study
from scheduler_core.analysis.whatif.trials import START, STEPS, Trial
from scheduler_core.manifests.loader import load
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.problems import Problem
from scheduler_core.objects.meta import Ref


class Question(NamedTuple):
    source: str
    seed: int | None = None
    """None for the scenario's own."""
    moment: float | None = None
    """None for the settled state before any step."""


class Plan(NamedTuple):
    seed: int
    standing: dict[Ref, Cell]
    trials: list[Trial]
    other_trials: list[Trial]
    """Those that are no row of the matrix."""
    scalable: list[Ref]
    effort: Effort
    warnings: tuple[Problem, ...]


class Rows(NamedTuple):
    cells: dict[Trial, dict[Ref, Cell]]
    findings: list[Finding]


@lru_cache(maxsize=1)
def study_of(question: Question) -> Study:
    scenario = load(question.source)
    seed = scenario.settings.seed if question.seed is None else question.seed
    return Study(scenario, seed, question.moment)


def _located(study: Study, findings: Iterable[Finding]) -> list[Finding]:
    findings = list(findings)
    lines = study.scenario.lines_of(each.origin for each in findings if each.origin)
    return [replace(each, line=lines[each.origin] if each.origin else None) for each in findings]


def plan(question: Question) -> Plan:
    study = study_of(question)
    scalable = [ref for ref, each in study.subjects.items() if each.is_scalable]
    return Plan(
        study.seed,
        study.standing,
        study.trials,
        [START, *[STEPS] * bool(study.own_steps)],
        sorted(scalable, key=lambda ref: -study.standing[ref].desired),
        effort_for(study),
        study.scenario.warnings,
    )


def rows(question: Question, trials: Sequence[Trial]) -> Rows:
    study, cells, findings = study_of(question), {}, dict[Key, Finding]()

    def play(trial: Trial) -> None:
        scene = study.play(trial)
        merge(findings, diagnose(scene))
        if scene.is_failure:
            cells[trial] = {ref: each for ref, each in scene.cells.items() if ref in study.standing}

    for trial in trials:
        with collection_paused():  # until the fork is garbage, so that it is gone through once
            play(trial)
    return Rows(cells, _located(study, findings.values()))


def draws(question: Question, seeds: Sequence[int]) -> list[luck.Draw]:
    study = study_of(question)
    found = (luck.draw(Study(study.scenario, seed, study.moment)) for seed in seeds)
    return [each._replace(findings=_located(study, each.findings)) for each in found]


def fixes(
    question: Question, finding: Finding, effort: Effort, worst: Worst, known: frozenset[Key]
) -> tuple[Key, list[Fix]]:
    return finding.key, Prover(study_of(question), finding, effort, worst, known).fixes()


def zone_headroom(question: Question) -> headroom.ZoneHeadroom:
    return headroom.zone_headroom(study_of(question))


def spare_replicas(question: Question, workloads: Sequence[Ref]) -> dict[Ref, int]:
    return headroom.spare_replicas(study_of(question), workloads)
