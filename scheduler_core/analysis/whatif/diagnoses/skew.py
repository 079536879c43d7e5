"""Workloads that end up less evenly spread than they ask, or than they began."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from scheduler_core.analysis.whatif import edits, remedies
from scheduler_core.analysis.whatif.findings import Edit, Finding, Ladder, Remedy, Symptom
from scheduler_core.analysis.whatif.remedies import SPREAD
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.analysis.whatif.trials import Kind
from scheduler_core.cluster.label_index import Scope
from scheduler_core.manifests import editing
from scheduler_core.objects import steps
from scheduler_core.objects.affinity import TopologySpreadConstraint
from scheduler_core.objects.descheduler_policy import TOPOLOGY_SPREAD
from scheduler_core.objects.labels import HOSTNAME, POD_TEMPLATE_HASH, ZONE
from scheduler_core.scheduler.wording import domain_word

_GIVING_ROOM = (steps.Recover, steps.AddNodes, steps.Uncordon, steps.Untaint, steps.Apply)
_MOST_COUNTS_SHOWN = 8


def findings(scene: Scene) -> Iterator[Finding]:
    if scene.trial.kind not in (Kind.START, Kind.STEPS, Kind.RESTART):
        return
    for subject in scene.subjects:
        is_whole = len(subject.serving) > 1 and not subject.pending
        if is_whole and subject.ref.kind != "DaemonSet" and subject.ref not in scene.stalls:
            yield from _outside_max_skew(scene, subject)
            yield from _left_behind(scene, subject)


def _usable(subject: Subject, key: str) -> list[str]:
    """The domains with a node that its pods may go to."""
    masks, spec = subject.cluster.masks, subject.spec
    domains = subject.cluster.nodes.domains(key)
    suits = masks.selected_by(spec) & masks.tolerated(spec.tolerations) & domains.labelled
    return sorted({domains.values[number] for number in domains.of_node[suits]})


def _counts(subject: Subject, constraint: TopologySpreadConstraint) -> list[int]:
    cluster, key = subject.cluster, constraint.topology_key
    scope = Scope(constraint.label_selector, (subject.ref.namespace,))
    pods = (pod for shape in cluster.tallies.shapes_in(scope) for pod in shape.pods)
    nodes = (cluster.nodes.by_name.get(pod.node or "") for pod in pods if pod.is_active)
    found = Counter(node.labels.get(key) for node in nodes if node)
    return [found[domain] for domain in _usable(subject, key)]


def _shown(counts: list[int], key: str) -> str:
    word = domain_word(key)
    if len(counts) > _MOST_COUNTS_SHOWN:
        return f"between {min(counts)} and {max(counts)} pods in each {word}"
    return f"{'/'.join(map(str, counts))} over the {word}s"


def _outside_max_skew(scene: Scene, subject: Subject) -> Iterator[Finding]:
    kind, before = scene.trial.kind, scene.study.subjects.get(subject.ref)
    actions = [each.action for each in scene.study.own_steps] if kind is Kind.STEPS else []
    for index, constraint in enumerate(subject.spec.topology_spread_constraints):
        if not (constraint.is_hard or any(isinstance(each, _GIVING_ROOM) for each in actions)):
            continue
        counts = _counts(subject, constraint)
        if not counts or (skew := max(counts) - min(counts)) <= constraint.max_skew:
            continue
        if (
            kind is not Kind.START
            and before
            and index < len(before.spec.topology_spread_constraints)
        ):
            earlier = _counts(before, before.spec.topology_spread_constraints[index]) or [0]
            if skew <= max(earlier) - min(earlier):
                continue
        shown = _shown(counts, constraint.topology_key)
        cause, clause = "history", "the scheduler places a pod once, and nothing moves it back"
        ladders = [descheduling(scene, TOPOLOGY_SPREAD)]
        has_rolled = before and before.newest.revision != subject.newest.revision
        if has_rolled and not constraint.match_label_keys:
            cause, clause = "rollout", "the old pods counted while the new ones were placed"
            ladders = [_by_revision(subject), *([] if kind is Kind.RESTART else ladders)]
        elif any(isinstance(each, steps.Scale) for each in actions):
            clause = "a scale-down goes by nodes and age, and ignores spread constraints"
        message = (
            f"{scene.trial.when}, {subject.name} ends up {shown}, "
            f"outside its maxSkew of {constraint.max_skew}: {clause}."
        )
        yield Finding(
            subject.ref, Symptom.SKEW, cause, message, subject.place(SPREAD, index), ladders
        )


def _by_revision(subject: Subject) -> Ladder:
    if not (origin := subject.template_origin) or subject.ref.kind != "Deployment":
        return ()
    changes = (
        edits.put(origin.below(SPREAD, index, "matchLabelKeys"), [POD_TEMPLATE_HASH])
        for index, each in enumerate(subject.spec.topology_spread_constraints)
        if each.label_selector
    )
    return edits.once(f"Count only the new pods: matchLabelKeys: [{POD_TEMPLATE_HASH}]", *changes)


def _left_behind(scene: Scene, subject: Subject) -> Iterator[Finding]:
    """With no constraint of its own, it stays crowded although room has come."""
    actions = [each.action for each in scene.study.own_steps]
    if scene.trial.kind is not Kind.STEPS or subject.spec.topology_spread_constraints:
        return
    if not any(isinstance(each, _GIVING_ROOM) for each in actions):
        return
    key = ZONE if len(_usable(subject, ZONE)) > 1 else HOSTNAME
    found = subject.spread_over(key)
    counts = [found[domain] for domain in _usable(subject, key)]
    affinity = subject.spec.affinity
    is_free = not (affinity.node_affinity.preferred or affinity.pod_affinity.required)
    if is_free and counts and not min(counts) and max(counts) > 1:
        message = (
            f"{scene.trial.when}, {subject.name} stays {_shown(counts, key)}: nothing moves a "
            "running pod to nodes that join or return, so the next failure takes more of them."
        )
        ladders = [descheduling(scene, "RemoveDuplicates")]
        if spreading := remedies.spreading(subject, key, "ScheduleAnyway"):
            doses = descheduling(scene, TOPOLOGY_SPREAD, spreading)
            title = f"Spread {subject.name} over {domain_word(key)}s, and"
            ladders.append(
                tuple(Remedy(f"{title} r{each.title[1:]}", each.edits) for each in doses)
            )
        yield Finding(subject.ref, Symptom.SKEW, "history", message, subject.origin, ladders)


def _add_profile(profile: dict[str, Any], policy: Any) -> None:
    editing.put(policy, ("profiles", len(policy.get("profiles") or ())), profile)


def descheduling(scene: Scene, plugin: str, *also: Edit) -> Ladder:
    """Has the descheduler run that balance plugin: all the time, or else once more at the end."""
    scenario = scene.study.scenario
    args = {"constraints": ["DoNotSchedule", "ScheduleAnyway"]} if plugin == TOPOLOGY_SPREAD else {}
    profile = {
        "name": "rebalance",
        "pluginConfig": [
            {"name": "DefaultEvictor", "args": {"nodeFit": True}},
            {"name": plugin, "args": args},
        ],
        "plugins": {"balance": {"enabled": [plugin]}},
    }
    new = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile]}
    changes = [*also]
    if not scenario.policy_origin:
        changes.append(edits.append(new))
    elif all(plugin not in each.plugins.balance.enabled for each in scenario.policy.profiles):
        changes.append(edits.policy(scenario.policy_origin, partial(_add_profile, profile)))
    periodic = edits.setting(("descheduler",), {"mode": "Deployment", "interval": "5m"})
    at_the_end = edits.add_step(scene.run.time + 30, {"deschedule": {}})
    return (
        Remedy(f"Run the descheduler every 5 minutes, with {plugin}", (*changes, periodic)),
        Remedy(f"Run the descheduler at the end, with {plugin}", (*changes, at_the_end)),
    )
