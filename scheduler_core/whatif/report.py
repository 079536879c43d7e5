"""The report as plain data. docs/api.md describes the keys."""

import json
from collections.abc import Iterator
from typing import Any

from scheduler_core.objects.meta import Ref
from scheduler_core.whatif import seed_sweep
from scheduler_core.whatif.cells import Cell
from scheduler_core.whatif.findings import Finding
from scheduler_core.whatif.fixes.proofs import Fix
from scheduler_core.whatif.headroom import MOST_REPLICAS
from scheduler_core.whatif.results import Results
from scheduler_core.whatif.summary import answers, scope
from scheduler_core.whatif.trials import Trial

Json = dict[str, Any]


def _fix_dict(fix: Fix) -> Json:
    return {
        "title": fix.title,
        "effect": fix.effect,
        "runs": fix.runs,
        "makesWorse": fix.harms,
        "caveats": fix.caveats,
        "diff": fix.diff,
        "kubectl": fix.patches.kubectl or None,
        "kustomize": fix.patches.kustomize or None,
        "source": fix.source,
    }


def _cell_dicts(cells: dict[Ref, Cell]) -> dict[Ref, Json]:
    return {ref: {"workload": str(ref), **cell.to_dict()} for ref, cell in cells.items()}


class Report(Results):
    """What `check` returns. Its public face is `to_dict` and `passed`."""

    @property
    def passed(self) -> bool:
        """There is a workload, and none misses its objective in the whole matrix."""
        return self.has_workloads and self.has_whole_matrix and not self.fails("outage")

    def _row_dict(self, trial: Trial, standing: dict[Ref, Json]) -> Json:
        touched = _cell_dicts(self.cells[trial])
        return {
            "title": trial.title,
            "question": trial.topic and trial.topic.value,
            "step": trial.step,
            "alike": list(trial.alike),
            "workloads": list(map(dict.copy, (standing | touched).values())),
        }

    def _finding_dict(self, finding: Finding) -> Json:
        return {
            "workload": str(finding.workload) if finding.workload else None,
            "kind": finding.symptom.value,
            "severity": finding.symptom.severity,
            "message": finding.message,
            "advice": finding.whys[finding.trial].advice or None,
            "accepted": self.accepted(finding),
            **({"new": self.is_new(finding)} if self.earlier else {}),
            "line": self.line_of(finding.origin),
            "seenIn": [each.title for each in finding.trials],
            "seed": finding.seed,
            "fixesSought": finding.key in self.fixes or not finding.suggestions,
            "fixes": list(map(_fix_dict, self.fixes.get(finding.key, ()))),
        }

    def odds(self) -> list[seed_sweep.Odds]:
        has = self.plan.coverage.selection.has
        return [each for each in seed_sweep.odds(self.seed_results) if has(each.workload)]

    def _headroom_dict(self) -> Json:
        zones = self.zone_headroom
        return {
            "nodesPerZone": zones and zones.nodes_per_zone,
            "message": zones and zones.message,
            "replicas": [
                {"workload": str(ref), "more": count, "atLeast": count >= MOST_REPLICAS}
                for ref, count in self.spare_replicas.items()
            ],
        }

    def _row_dicts(self) -> Iterator[Json]:
        standing = _cell_dicts(self.plan.standing)
        return (self._row_dict(each, standing) for each in self.cells)

    def to_dict(self) -> Json:
        return self._dict_with(list(self._row_dicts()))

    def json_pieces(self) -> Iterator[str]:
        """`to_dict` as JSON, row by row. Each row lists all workloads, so a dump's are huge."""
        head, opening, tail = json.dumps(self._dict_with([])).partition('"failures": [')
        yield head + opening
        for number, row in enumerate(self._row_dicts()):
            yield ", " * bool(number) + json.dumps(row)
        yield tail

    def _dict_with(self, rows: list[Json]) -> Json:
        odds = [
            {
                "workload": str(each.workload) if each.workload else None,
                "message": each.message,
                "runs": each.runs,
                "seed": each.seed,
                "step": each.trial.step or None,
            }
            for each in self.odds()
        ]
        return {
            "verdict": self.verdict.value,
            "passed": self.passed,
            "headline": answers.headline(self),
            "checked": scope.checked(self),
            "questions": [each.to_dict() for each in answers.questions(self)],
            "unchecked": [each.to_dict() for each in self.plan.coverage.unchecked],
            "seed": self.plan.seed,
            "failures": rows,
            "findings": list(map(self._finding_dict, self.findings)),
            "luck": {"runs": len(self.seed_results), "odds": odds},
            "headroom": self._headroom_dict(),
            "limits": scope.limits(self),
            "warnings": [each.to_dict() for each in self.warnings],
        }
