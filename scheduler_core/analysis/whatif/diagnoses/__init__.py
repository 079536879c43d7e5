"""Reads findings from a scene. A new diagnosis needs a file here, and a line in DIAGNOSES."""

from scheduler_core.analysis.whatif.diagnoses import (
    autoscaling,
    descheduling,
    fleet,
    idle_rules,
    memory,
    outages,
    pending,
    preemption,
    retirements,
    skew,
    stalls,
    stranded,
)
from scheduler_core.analysis.whatif.findings import Finding
from scheduler_core.analysis.whatif.study import Scene

DIAGNOSES = (
    outages,
    retirements,
    memory,
    stalls,
    pending,
    stranded,
    autoscaling,
    preemption,
    descheduling,
    skew,
    idle_rules,
)


def diagnose(scene: Scene) -> list[Finding]:
    findings = [each for diagnosis in DIAGNOSES for each in diagnosis.findings(scene)]
    findings = fleet.amended(scene, findings)
    for each in findings:
        each.trials, each.seed = [scene.trial], scene.study.seed
        each.ladders = list(filter(None, each.ladders))
        each.state = each.state or (scene.state_of(each.workload) if each.workload else "")
    return findings
