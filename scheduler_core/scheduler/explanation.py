"""One attempt in full: each node's verdict, its arithmetic, and the scores."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scheduler_core.cluster.arrays import Mask
from scheduler_core.cluster.pods import PodState
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.base import Origin, Path
from scheduler_core.scheduler.cycle import Attempt, Cycle
from scheduler_core.scheduler.framework import Table
from scheduler_core.scheduler.prepared_shape import Rejection
from scheduler_core.scheduler.wording import listed, plural


@dataclass(frozen=True)
class Objection:
    reason: str
    brief: str
    detail: str
    origin: Origin | None
    line: int | None = None


@dataclass(frozen=True)
class NodeResult:
    node: str
    plugin: str | None
    """The one that rejects the node."""
    objections: tuple[Objection, ...]
    scores: dict[str, int]

    @property
    def feasible(self) -> bool:
        return self.plugin is None

    @property
    def total(self) -> int:
        return sum(self.scores.values())

    def to_dict(self) -> dict[str, Any]:
        if self.feasible:
            return {"feasible": True, "scores": dict(self.scores), "total": self.total}
        return {
            "feasible": False,
            "plugin": self.plugin,
            "reasons": [each.reason for each in self.objections],
            "details": [{"message": each.detail, "line": each.line} for each in self.objections],
        }


@dataclass(frozen=True)
class Outlook:
    """What the pools and node groups will do for a pod that fits nowhere, or why they cannot."""

    summary: str
    details: tuple[str, ...] = ()

    @property
    def brief(self) -> str:
        return f"{self.summary} ({'; '.join(self.details[:2])})" if self.details else self.summary


@dataclass(frozen=True)
class Explanation:
    pod: str
    verdicts: tuple[NodeResult, ...]
    best: tuple[str, ...]
    chosen: str | None
    message: str | None
    summary: str
    """Why the pod goes there, or nowhere, as a clause."""
    tables: tuple[Table, ...] = ()
    preempts_on: str | None = None
    victims: tuple[str, ...] = ()
    outlook: Outlook | None = None

    def to_dict(self) -> dict[str, Any]:
        preemption = {"node": self.preempts_on, "victims": list(self.victims)}
        fields: dict[str, Any] = {
            "nodes": {verdict.node: verdict.to_dict() for verdict in self.verdicts},
            "best": list(self.best),
            "message": self.message,
            "preemption": preemption if self.preempts_on else None,
            "summary": self.summary,
        }
        if outlook := self.outlook:
            fields["outlook"] = {"summary": outlook.summary, "details": list(outlook.details)}
        return fields


def with_lines(explanation: Explanation, scenario: Scenario) -> Explanation:
    origins = {each.origin for verdict in explanation.verdicts for each in verdict.objections}
    lines = scenario.lines_of(filter(None, origins))

    def located(verdict: NodeResult) -> NodeResult:
        found = (replace(o, line=lines[o.origin]) if o.origin else o for o in verdict.objections)
        return replace(verdict, objections=tuple(found))

    return replace(explanation, verdicts=tuple(map(located, explanation.verdicts)))


def _origin(pod: PodState, rule: Path) -> Origin | None:
    return pod.origin.below(*rule) if pod.origin and rule else None


def explain(
    cycle: Cycle, pod: PodState, attempt: Attempt, sample: Mask | None = None
) -> Explanation:
    """Call it before anything changes: the checks are asked again for their numbers.

    With a `sample`, a pod that fits nowhere gets no tables, and verdicts on a few nodes: the first
    that each check rejects, and the first of the sample.
    """
    prepared, names = attempt.prepared, [*cycle.cluster.nodes.by_name]
    if refusal := attempt.refusal:
        objection = Objection(
            refusal.reason, "not tried", refusal.detail, _origin(pod, refusal.rule)
        )
        refused = tuple(NodeResult(name, refusal.plugin, (objection,), {}) for name in names)
        return Explanation(pod.key, refused, (), None, attempt.message, refusal.detail)
    rejections = attempt.rejections or prepared.rejections(
        (excess > 0 for excess in cycle.excesses(prepared, pod.shape)),
        cycle.cluster.masks.everywhere,
    )
    if sample is None or len(attempt.feasible):
        told = list(range(len(names)))
        tables = tuple(filter(None, (check.table() for check in prepared.checks)))
    else:
        told, tables = _sampled(rejections, sample), ()
    verdicts = _verdicts(pod, attempt, rejections, {slot: names[slot] for slot in told})
    best = tuple(names[slot] for slot in attempt.best)
    chosen = best[pod.tie_break % len(best)] if best else None
    if chosen:
        summary = _why_there(attempt, verdicts, verdicts[names.index(chosen)])
    else:
        summary = _why_nowhere(rejections, names)
    explanation = Explanation(pod.key, verdicts, best, chosen, attempt.message, summary, tables)
    if not (preemption := attempt.preemption):
        return explanation
    node, victims = names[preemption.slot], preemption.victims
    summary = (
        f"no node fits, so the pod preempts {listed([each.name for each in victims])} on {node}"
    )
    summary += ", although that breaks a budget" if preemption.breaks_budget else ""
    keys = tuple(each.key for each in victims)
    return replace(explanation, summary=summary, preempts_on=node, victims=keys)


def _sampled(rejections: list[Rejection], sample: Mask) -> list[int]:
    masks = (sample, *(each.nodes for each in rejections))
    return sorted({int(each.argmax()) for each in masks if each.any()})


def _verdicts(
    pod: PodState, attempt: Attempt, rejections: list[Rejection], names: dict[int, str]
) -> tuple[NodeResult, ...]:
    plugins: dict[int, str] = {}
    objections: dict[int, list[Objection]] = {}
    for check, nodes in rejections:
        for slot in filter(nodes.item, names):
            failure = check.failure(slot)
            origin = _origin(failure.culprit or pod, failure.rule or check.rule)
            plugins[slot] = check.plugin
            objection = Objection(check.reason, failure.brief, failure.detail, origin)
            objections.setdefault(slot, []).append(objection)
    scores: dict[int, dict[str, int]] = {slot: {} for slot in attempt.feasible.tolist()}
    for plugin, weight, scorer in attempt.prepared.ranking.scorers if scores else ():
        column = np.broadcast_to(scorer.scores(attempt.feasible), len(scores)).tolist()
        for by_plugin, score in zip(scores.values(), column, strict=True):
            by_plugin[plugin.name] = int(score) * weight
    return tuple(
        NodeResult(name, plugins.get(slot), tuple(objections.get(slot, ())), scores.get(slot, {}))
        for slot, name in names.items()
    )


def _why_there(attempt: Attempt, verdicts: tuple[NodeResult, ...], winner: NodeResult) -> str:
    feasible = [each for each in verdicts if each.feasible]
    if len(feasible) == 1:
        return "no other node fits"
    if any(each.total > winner.total for each in feasible):
        return "the pod made room on this node by preemption"
    fitting = f"the {len(feasible):,} nodes that fit"
    if not (beaten := [each for each in feasible if each.total < winner.total]):
        return f"{fitting} have the same score, so the choice is random"
    runner_up = max(beaten, key=lambda each: each.total)
    lead = max(winner.scores, key=lambda name: winner.scores[name] - runner_up.scores[name])
    because = next(
        plugin.prefers for plugin, _, _ in attempt.prepared.ranking.scorers if plugin.name == lead
    )
    ties = len(attempt.best) - 1
    draw = f" (tied with {plural(ties, 'other node')})" if ties else ""
    return f"of {fitting}, {because}{draw}"


def _why_nowhere(rejections: list[Rejection], names: list[str]) -> str:
    if not rejections:
        return "there are no nodes"
    # The last check to reject any node is what stops the nodes that came closest.
    check, nodes = rejections[-1]
    slot = int(nodes.argmax())
    if summary := check.summary(slot):
        return summary
    closest = f"on {names[slot]}, {check.failure(slot).detail}"
    if len(names) == 1:
        return closest
    is_alike = len({each.check.plugin for each in rejections}) == 1
    others = (
        "the same filter rejects the other nodes"
        if is_alike
        else "the other nodes are rejected too"
    )
    return f"{closest}; {others}"
