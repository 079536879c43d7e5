"""The report as the page gets it. static/js/whatif/ reads this format."""

import json
from typing import Any

from scheduler_core.analysis.whatif import luck
from scheduler_core.analysis.whatif.findings import Finding
from scheduler_core.analysis.whatif.report import Report
from scheduler_core.analysis.whatif.trials import Trial
from scheduler_core.manifests.editing import patch_between

Json = dict[str, Any]


def _replay(trial: Trial, seed: int) -> Json:
    return {"kind": trial.kind.value, "target": trial.target, "seed": seed, "title": trial.title}


def plan(report: Report) -> Json:
    return {
        "workloads": [
            {"workload": str(ref), **cell.to_dict()} for ref, cell in report.plan.standing.items()
        ],
        "rows": [
            _replay(each, report.plan.seed) | {"alike": each.alike} for each in report.plan.trials
        ],
        "warnings": [each.to_dict() for each in report.plan.warnings],
    }


def rows(report: Report, start: int) -> Json:
    trials = list(report.cells)[start:]
    return {"start": start, "rows": [report.row_dict(t, whole=False)["workloads"] for t in trials]}


def finding(report: Report, source: str, found: Finding) -> Json:
    """A fix comes as a patch, since its text may be megabytes long."""
    fields = report.finding_dict(found)
    for fix in fields["fixes"]:
        fix["patch"] = patch_between(source, fix.pop("source"))._asdict()
    return fields | {"replay": _replay(found.trials[0], found.seed)}


def odds(report: Report) -> Json:
    listed = [
        {"message": each.message, "runs": each.runs, "replay": _replay(each.trial, each.seed)}
        for each in luck.odds(report.draws)
    ]
    return {"runs": len(report.draws), "odds": listed}


def whole(report: Report) -> str:
    """For the API. A large one is work for a worker."""
    return json.dumps(report.to_dict())
