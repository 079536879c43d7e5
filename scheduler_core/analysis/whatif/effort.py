"""How much of the open-ended work a scenario gets. It goes by size, so a report is repeatable."""

from typing import NamedTuple

from scheduler_core.analysis.whatif.study import Study

MOST_SEEDS, FEWEST_SEEDS = 50, 5
_ALLOWANCE = 6000
_SMALL = 300


class Effort(NamedTuple):
    seeds: int
    """For luck; none where too few could be run to tell anything."""
    findings: int
    """Those for which fixes are sought."""
    workloads: int
    """Those for which spare room is counted."""
    batch: int
    """Trials in one job."""
    is_thorough: bool
    """Several fixes are sought for a finding, and each is held against the whole matrix."""


def effort_for(study: Study) -> Effort:
    clusters = [plane.cluster for plane in study.run.planes]
    size = sum(len(each.pods) + len(each.nodes) for each in clusters) + 5 * len(study.standing)
    # A fix rewrites one document, and all of that is read again.
    size += max(len(each.text) for each in study.scenario.documents) // 100
    share = _ALLOWANCE // max(size, 1)
    return Effort(
        seeds=min(share, MOST_SEEDS) if share >= FEWEST_SEEDS else 0,
        findings=min(share // 3, 30),
        workloads=min(5 * share + 1, 50),
        batch=min(max(5 * share, 2), 10),
        is_thorough=size <= _SMALL,
    )
