"""What other seeds do: Kubernetes breaks ties at random, so one run can mislead."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scheduler_core.analysis.whatif.diagnoses import diagnose
from scheduler_core.analysis.whatif.findings import Finding, Key, merge
from scheduler_core.analysis.whatif.study import Study
from scheduler_core.analysis.whatif.trials import START, STEPS, Kind, Trial
from scheduler_core.objects.meta import Ref


class Draw(NamedTuple):
    """One seed's outcome."""

    seed: int
    findings: list[Finding]
    lowest: dict[Ref, tuple[int, Trial]]
    """The fewest that serve in any zone's failure, and in which."""


class Odds(NamedTuple):
    """Something that only some runs show, and the worst of them."""

    workload: Ref | None
    message: str
    runs: int
    seed: int
    trial: Trial


def seeds_from(first: int, count: int) -> list[int]:
    return [(first + step + 2**63) % 2**64 - 2**63 for step in range(count)]


def crowded(study: Study) -> Iterator[Trial]:
    """The failures of the nodes and zones that hold all the replicas of some workload."""
    for subject in study.subjects.values():
        if len(subject.serving) > 1:
            nodes = [subject.cluster.nodes.by_name[pod.node or ""] for pod in subject.serving]
            if all(each is nodes[0] for each in nodes):
                yield Trial(Kind.NODE_FAILS, nodes[0].name)
            if nodes[0].zone and all(each.zone == nodes[0].zone for each in nodes):
                yield Trial(Kind.ZONE_FAILS, nodes[0].zone)


def chancy(study: Study) -> list[Trial]:
    """The trials whose outcome turns most on ties."""
    spread = {
        str(ref)
        for ref, subject in study.subjects.items()
        if any(each.is_hard for each in subject.spec.topology_spread_constraints)
    }
    rows = (
        each
        for each in study.trials
        if each.kind is Kind.ZONE_FAILS or (each.kind is Kind.RESTART and each.target in spread)
    )
    return list(dict.fromkeys((START, *rows, *crowded(study), *[STEPS] * bool(study.own_steps))))


def draw(study: Study) -> Draw:
    findings: dict[Key, Finding] = {}
    lowest: dict[Ref, tuple[int, Trial]] = {}
    for trial in chancy(study):
        scene = study.play(trial)
        merge(findings, diagnose(scene))
        for ref in study.standing if trial.kind is Kind.ZONE_FAILS else ():
            if ref not in lowest or scene.cell(ref).lowest < lowest[ref][0]:
                lowest[ref] = scene.cell(ref).lowest, trial
    return Draw(study.seed, list(findings.values()), lowest)


def sightings(draws: Sequence[Draw]) -> dict[Key, list[Finding]]:
    seen: dict[Key, list[Finding]] = defaultdict(list)
    for each in draws:
        for finding in each.findings:
            seen[finding.key].append(finding)
    return seen


def in_runs(runs: int, total: int, sentence: str) -> str:
    return f"In {runs} of {total} runs: {sentence[0].lower()}{sentence[1:]}"


def odds(draws: Sequence[Draw]) -> list[Odds]:
    total, found = len(draws), []
    for first, *others in sightings(draws).values():
        if (runs := len(others) + 1) < total:
            message = in_runs(runs, total, first.message)
            found.append(Odds(first.workload, message, runs, first.seed, first.trials[0]))
    for ref in draws[0].lowest if draws else ():
        tried = [each for each in draws if ref in each.lowest]
        counts = [each.lowest[ref][0] for each in tried]
        if 0 < (fewest := min(counts)) < max(counts):
            worst, runs = tried[counts.index(fewest)], counts.count(fewest)
            message = (
                f"In {runs} of {total} runs, a zone's failure leaves {ref.name} only {fewest} "
                f"serving; in the luckiest, no zone's leaves fewer than {max(counts)}."
            )
            found.append(Odds(ref, message, runs, worst.seed, worst.lowest[ref][1]))
    return found
