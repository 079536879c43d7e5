"""The report, which fills in as the jobs' results come."""

from dataclasses import replace
from typing import Any

from scheduler_core.analysis.whatif import luck
from scheduler_core.analysis.whatif.cells import Cell, Verdict
from scheduler_core.analysis.whatif.findings import Finding, Key, Symptom, merge
from scheduler_core.analysis.whatif.headroom import MOST_REPLICAS, ZoneHeadroom
from scheduler_core.analysis.whatif.jobs import Plan, Rows
from scheduler_core.analysis.whatif.proofs import Fix, Worst, note_worst
from scheduler_core.analysis.whatif.trials import Kind, Trial
from scheduler_core.objects.meta import Ref

Json = dict[str, Any]


class Report:
    """What `check` returns. Its public face is `to_dict` and `passed`."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.cells: dict[Trial, dict[Ref, Cell]] = {}
        self.worst: Worst = {}
        self.draws: list[luck.Draw] = []
        self.fixes: dict[Key, list[Fix]] = {}
        self.zone_headroom: ZoneHeadroom | None = None
        self.spare_replicas: dict[Ref, int] = {}
        self._findings: dict[Key, Finding] = {}

    @property
    def passed(self) -> bool:
        """No failure ends in an outage or a stuck operation."""
        return self.worst_verdict.badness < Verdict.OUTAGE.badness

    @property
    def worst_verdict(self) -> Verdict:
        verdicts = (cell.verdict for cell, _ in self.worst.values())
        return max(verdicts, key=lambda each: each.badness, default=Verdict.UNAFFECTED)

    @property
    def findings(self) -> list[Finding]:
        """The gravest first."""
        down = {
            each.workload
            for each in self._findings.values()
            if each.symptom is Symptom.OUTAGE and each.trials[0].kind is not Kind.STEPS
        }
        told = (
            each
            for each in self._findings.values()
            if not (
                each.symptom is Symptom.OUTAGE
                and each.trials[0].kind is Kind.STEPS
                and each.workload in down
            )
        )
        return sorted(told, key=lambda each: list(Symptom).index(each.symptom))

    def add_rows(self, rows: Rows) -> None:
        self.cells |= rows.cells
        merge(self._findings, rows.findings)
        for trial, cells in rows.cells.items():
            note_worst(self.worst, trial, cells)

    def weigh_luck(self) -> None:
        """Once all the draws are in."""
        for key, seen in luck.sightings(self.draws).items():
            is_by_luck = len(seen) < len(self.draws)
            if key not in self._findings:
                message = luck.in_runs(len(seen), len(self.draws), seen[0].message)
                self._findings[key] = replace(seen[0], message=message, trials=[*seen[0].trials])
            self._findings[key].is_by_luck = is_by_luck
            if self._findings[key].trials[0].kind is not Kind.STEPS:
                merge(self._findings, seen)

    def row_dict(self, trial: Trial, *, whole: bool = True) -> Json:
        """Unless it is `whole`, it leaves out the workloads that the trial does not touch."""
        cells = self.plan.standing | self.cells[trial] if whole else self.cells[trial]
        return {
            "title": trial.title,
            "step": trial.step,
            "alike": list(trial.alike),
            "workloads": [{"workload": str(ref), **cell.to_dict()} for ref, cell in cells.items()],
        }

    def finding_dict(self, finding: Finding) -> Json:
        return {
            "workload": str(finding.workload) if finding.workload else None,
            "kind": finding.symptom.value,
            "severity": finding.symptom.severity,
            "message": finding.message,
            "line": finding.line,
            "seenIn": [each.title for each in finding.trials],
            "seed": finding.seed,
            "fixesSought": finding.key in self.fixes or not finding.ladders,
            "fixes": [
                {
                    "title": each.title,
                    "effect": each.effect,
                    "makesWorse": each.harms,
                    "diff": each.diff,
                    "source": each.source,
                }
                for each in self.fixes.get(finding.key, ())
            ],
        }

    def odds_dict(self, odds: luck.Odds) -> Json:
        return {
            "workload": str(odds.workload) if odds.workload else None,
            "message": odds.message,
            "runs": odds.runs,
            "seed": odds.seed,
            "step": odds.trial.step or None,
        }

    def headroom_dict(self) -> Json:
        zones = self.zone_headroom
        return {
            "nodesPerZone": zones and zones.nodes_per_zone,
            "message": zones and zones.message,
            "replicas": [
                {"workload": str(ref), "more": count, "atLeast": count >= MOST_REPLICAS}
                for ref, count in self.spare_replicas.items()
            ],
        }

    def to_dict(self) -> Json:
        return {
            "seed": self.plan.seed,
            "failures": list(map(self.row_dict, self.cells)),
            "findings": list(map(self.finding_dict, self.findings)),
            "luck": {
                "runs": len(self.draws),
                "odds": list(map(self.odds_dict, luck.odds(self.draws))),
            },
            "headroom": self.headroom_dict(),
            "warnings": [each.to_dict() for each in self.plan.warnings],
        }
