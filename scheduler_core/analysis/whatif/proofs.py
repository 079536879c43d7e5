"""Tries a finding's remedies by simulation, and keeps those that cure it."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from scheduler_core.analysis.whatif import edits, luck
from scheduler_core.analysis.whatif.cells import Cell, Verdict
from scheduler_core.analysis.whatif.diagnoses import diagnose
from scheduler_core.analysis.whatif.effort import Effort
from scheduler_core.analysis.whatif.findings import AT_START, Finding, Key, Ladder, Remedy, Symptom
from scheduler_core.analysis.whatif.study import Study
from scheduler_core.analysis.whatif.trials import (
    OF_ONE_NODE,
    START,
    STEPS,
    ZONE_LOSSES,
    Kind,
    Trial,
)
from scheduler_core.manifests.loader import load
from scheduler_core.manifests.problems import InputError
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.meta import Ref

_SEEDS = 4
_MOST_FIXES = 3
_MOST_REMEDIES_JOINED = 3
_MOST_ATTEMPTS = 40
_MOST_NODES_TRIED = 6
_MOST_HARMS = 6
_LOSSES = (*ZONE_LOSSES, Kind.NODE_FAILS)

Worst = dict[tuple[Kind, Ref], tuple[Cell, Trial]]
"""Each workload's worst cell in each kind of trial."""


class Fix(NamedTuple):
    title: str
    source: str
    diff: str
    effect: str
    harms: list[str]
    """What it makes worse."""


class _Attempt(NamedTuple):
    title: str
    scenario: Scenario
    blocker: Finding | None
    """What is still wrong, if anything."""
    state: str
    runs: int


def note_worst(worst: Worst, trial: Trial, cells: dict[Ref, Cell]) -> None:
    for ref, cell in cells.items():
        known = worst.get((trial.kind, ref))
        if not known or cell.badness > known[0].badness:
            worst[trial.kind, ref] = cell, trial


@dataclass
class Prover:
    study: Study
    finding: Finding
    effort: Effort
    worst: Worst
    known: frozenset[Key]
    """The findings before any edit."""
    attempts: int = 0

    def fixes(self) -> list[Fix]:
        """Remedies are joined only where none cures by itself."""
        wanted = _MOST_FIXES if self.effort.is_thorough else 1
        cures: dict[str, _Attempt] = {}
        fronts = [_Attempt("", self.study.scenario, self.finding, "", 0)]
        seen = {self.study.scenario.text}
        for _ in range(_MOST_REMEDIES_JOINED):
            following = []
            for front in fronts:
                for ladder in front.blocker.ladders if front.blocker else ():
                    if len(cures) < wanted and (tried := self._climb(front, ladder)):
                        if not tried.blocker:
                            cures.setdefault(self._sameness(tried), tried)
                        elif tried.scenario.text not in seen and tried.blocker.ladders:
                            seen.add(tried.scenario.text)
                            following.append(tried)
            if cures:
                break
            fronts = following
        return [self._fix(each) for each in cures.values()]

    @staticmethod
    def _sameness(attempt: _Attempt) -> str:
        """Two remedies make one fix, in whichever order."""
        return "".join(sorted(attempt.scenario.text.splitlines()))

    def _climb(self, front: _Attempt, ladder: Ladder) -> _Attempt | None:
        """A dose that lets the pods start should see them through the failures too, if any does."""
        if len(ladder) > 1 and self.finding.cause.endswith(AT_START):
            cause = self.finding.cause.removesuffix(AT_START)
            likes = [each for each in self.study.trials if each.kind in _LOSSES]
            hidden = replace(self.finding, cause=cause, trials=[*self.finding.trials, *likes])
            tried = replace(self, finding=hidden, attempts=0)._least(front, ladder)
            if tried and not tried.blocker:
                return tried
        return self._least(front, ladder)

    def _least(self, front: _Attempt, ladder: Ladder) -> _Attempt | None:
        """The smallest dose that cures; or else the first, with what is left wrong."""
        first = self._attempt(front, ladder[0])
        if len(ladder) == 1 or (first and not first.blocker):
            return first
        best = self._attempt(front, ladder[-1])
        if not best or best.blocker:
            return first
        low, high = 0, len(ladder) - 1
        while high - low > 1:
            middle = (low + high) // 2
            if (tried := self._attempt(front, ladder[middle])) and not tried.blocker:
                high, best = middle, tried
            else:
                low = middle
        return best

    def _attempt(self, front: _Attempt, remedy: Remedy) -> _Attempt | None:
        self.attempts += 1
        if self.attempts > (_MOST_ATTEMPTS if self.effort.is_thorough else _MOST_ATTEMPTS // 4):
            return None
        try:
            scenario = load(edits.applied(front.scenario.text, remedy))
        except InputError:
            return None
        if scenario.text == front.scenario.text:
            return None
        title = remedy.title
        if front.title:
            title = f"{front.title}; and {title[0].lower()}{title[1:]}"
        state, seeds = "", self._seeds()
        for number, seed in enumerate(seeds):
            study = Study(scenario, seed, self.study.moment)
            for trial in self._trials(study, is_full=number < _SEEDS or self.finding.is_by_luck):
                scene = study.play(trial)
                if blocker := next(filter(self._blocks, diagnose(scene)), None):
                    return _Attempt(title, scenario, blocker, "", 0)
                is_like = trial.likeness == self.finding.trials[0].likeness
                if not state and is_like and self.finding.workload:
                    state = scene.state_of(self.finding.workload)
        return _Attempt(title, scenario, None, state, len(seeds))

    def _seeds(self) -> list[int]:
        """What luck could bring back is held against all of luck's seeds."""
        finding = self.finding
        is_chancy = finding.is_by_luck or finding.symptom is Symptom.SKEW or bool(self._crowdings())
        count = max(self.effort.seeds if is_chancy else 0, _SEEDS if self.effort.is_thorough else 2)
        return list(dict.fromkeys((finding.seed, *luck.seeds_from(self.study.seed, count))))

    def _crowdings(self) -> set[Kind]:
        """The kinds of failure in which an unlucky placement could bring an outage back."""
        kinds = {each.kind for each in self.finding.trials}
        likes = {Kind.ZONE_FAILS: ZONE_LOSSES, Kind.NODE_FAILS: OF_ONE_NODE}
        is_outage = self.finding.symptom is Symptom.OUTAGE
        return {kind for kind, like in likes.items() if is_outage and kinds & {*like, Kind.STEPS}}

    def _trials(self, study: Study, *, is_full: bool) -> list[Trial]:
        finding = self.finding
        likes = {each.likeness for each in finding.trials}
        if not is_full and finding.symptom is Symptom.OUTAGE:
            return [each for each in luck.crowded(study) if each.kind in self._crowdings()]
        subject = study.subjects.get(finding.workload) if finding.workload else None
        hosts = {pod.node for pod in subject.pods} if subject else set()
        rows = [each for each in study.trials if each.likeness in likes]
        if finding.symptom is Symptom.OUTAGE:  # its pods may have moved to another zone
            kinds = {kind for kind, _ in likes} - {Kind.RESTART}
            rows += [each for each in study.trials if each.kind in kinds and each not in rows]
        of_nodes = [each for each in rows if each.kind in OF_ONE_NODE and each.target in hosts]
        if not self.effort.is_thorough:
            of_nodes = of_nodes[:: -(-len(of_nodes) // _MOST_NODES_TRIED) or 1]
        rows = [each for each in rows if each.kind not in OF_ONE_NODE or each in of_nodes]
        return [START, *rows, *[STEPS] * bool(STEPS.likeness in likes and study.own_steps)]

    def _blocks(self, found: Finding) -> bool:
        finding = self.finding
        if finding.symptom is Symptom.IDLE_DESCHEDULER:
            return found.symptom in (Symptom.IDLE_DESCHEDULER, Symptom.LOOP)
        if found.workload != finding.workload:
            return False
        is_start = found.trials[0].kind is Kind.START
        if finding.symptom is Symptom.IDLE_RULE and found.symptom is Symptom.IDLE_RULE:
            return found.cause == finding.cause
        if found.symptom is finding.symptom and (not is_start or START in finding.trials):
            return True
        # No cure may keep the workload from starting, or trade a wait for a deadlock.
        is_new = found.key not in self.known
        if found.symptom is Symptom.PENDING and (is_start or finding.symptom is Symptom.SKEW):
            return is_new
        if found.symptom is Symptom.STUCK:
            return is_new
        return found.symptom is Symptom.LOOP and is_new

    def _fix(self, cure: _Attempt) -> Fix:
        finding, before, after = self.finding, self.study.scenario.text, cure.scenario.text
        lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=2, lineterm="")
        effect = f"The finding is gone in all {cure.runs} runs."
        if cure.state and cure.state != finding.state:
            effect = f"{finding.trials[0].when}: {cure.state}, instead of {finding.state}. {effect}"
        elif cure.state and finding.symptom.severity != "notice":
            effect = f"{finding.trials[0].when}: still {cure.state}. {effect}"
        harms = list(dict.fromkeys(self._harms(cure.scenario)))
        if (more := len(harms) - _MOST_HARMS) > 0:
            harms[_MOST_HARMS:] = [f"And {more} more."]
        return Fix(cure.title, after, "\n".join(list(lines)[2:]), effect, harms)

    def _harms(self, scenario: Scenario) -> Iterator[str]:
        study, worst, told = Study(scenario, self.study.seed, self.study.moment), Worst(), set()
        for trial in (START, *self._matrix(study), *[STEPS] * bool(study.own_steps)):
            scene = study.play(trial)
            if scene.is_failure:
                note_worst(worst, trial, scene.cells)
            for each in diagnose(scene):
                if each.key not in self.known and each.key not in told:
                    told.add(each.key)
                    yield each.message
        explained = {key.workload for key in told}
        for (kind, ref), (cell, trial) in worst.items():
            if ref in self.study.standing and ref not in explained:
                earlier = self.worst.get((kind, ref), (self.study.standing[ref], trial))[0]
                if harm := _harm(earlier, cell):
                    yield f"{trial.when}, {ref.name} {harm}."

    def _matrix(self, study: Study) -> Sequence[Trial]:
        if self.effort.is_thorough:
            return study.trials
        own = str(self.finding.workload)
        return [each for each in study.trials if each.kind is Kind.ZONE_FAILS or each.target == own]


def _harm(before: Cell, after: Cell) -> str | None:
    if after.went_dark and not before.went_dark:
        return "now goes down"
    if after.verdict.badness > max(before.verdict.badness, Verdict.RECOVERS.badness):
        return f"is now {after.verdict}, with {after.final} of {after.desired} serving"
    if after.is_below_budget and not before.is_below_budget:
        return "now falls below its budget"
    if after.lowest < before.lowest and after.desired >= before.desired:
        return f"now dips to {after.lowest} serving, not {before.lowest}"
    return None
