"""What keeps a pod Pending, and the edits that could get it past each filter."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from scheduler_core.analysis.whatif import edits, more_nodes, remedies, resizing
from scheduler_core.analysis.whatif.diagnoses.supply import shortage
from scheduler_core.analysis.whatif.findings import Ladder, Remedy
from scheduler_core.analysis.whatif.remedies import SPREAD
from scheduler_core.analysis.whatif.study import Study
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.manifests.fields import closest
from scheduler_core.objects.affinity import PREFERRED, REQUIRED
from scheduler_core.objects.base import Origin, Path
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.pods import DEFAULT_SCHEDULER
from scheduler_core.objects.quantities import CPU, MEMORY, format_amount
from scheduler_core.objects.taints import untolerated
from scheduler_core.scheduler.explanation import Objection, Verdict
from scheduler_core.scheduler.wording import domain_word

_SET_BY_KUBERNETES = ("node.kubernetes.io/", "node-role.kubernetes.io/")
_MOST_TAINTS = 3
_ROUNDED_TO = {CPU: 10, MEMORY: 2**20}


class Obstacle(NamedTuple):
    plugin: str
    summary: str
    origin: Origin | None
    ladders: list[Ladder]


class _Case(NamedTuple):
    study: Study
    subject: Subject
    spec: Origin
    """Of the workload's pod spec."""
    objection: Objection
    rule: Path
    """Below that spec; empty if the rule is another workload's."""


def obstacle(study: Study, subject: Subject) -> Obstacle:
    """For a workload with Pending pods."""
    pod, scheduler = subject.pending[-1], subject.plane.scheduler
    explanation, spec = scheduler.explain(pod), subject.template_origin
    if scheduler.why_not_attempted(pod):
        field = "schedulingGates" if pod.shape.spec.scheduling_gates else "schedulerName"
        title = f"Remove its {field}" + f", for {DEFAULT_SCHEDULER}" * (field == "schedulerName")
        ladders = [edits.once(title, edits.drop(spec.below(field)))] if spec else []
        return Obstacle(field, explanation.summary, subject.place(field), ladders)
    order = [each.name for each in scheduler.cycle.plan(pod.shape).profile.filters]
    rejecting = {each.plugin: each for each in reversed(explanation.verdicts) if each.plugin}
    # The last filter to reject any node is what stops the nodes that came closest.
    plugins = sorted(rejecting, key=order.index, reverse=True)
    ladders, origins = [], []
    for plugin in plugins:
        objection = rejecting[plugin].objections[0]
        rule = _below(pod.origin, objection.origin)
        origins.append(subject.place(*rule) if rule else objection.origin)
        if spec and (suggest := _SUGGESTIONS.get(plugin)):
            ladders += suggest(_Case(study, subject, spec, objection, rule))
    summary, origin = explanation.summary, next(iter(origins), None) or subject.place()
    if plugins[:1] == ["NodeResourcesFit"] and (hoard := _hoard(study, subject, rejecting)):
        summary, origin = f"{summary}. {hoard.summary}", hoard.origin
        ladders = [*hoard.ladders, *ladders]
    if subject.ref.kind != "DaemonSet":
        if outlook := explanation.outlook:
            summary += f"; and {outlook.brief}"
            lack = shortage(study, subject)
            origin, ladders = lack.origin or origin, [*lack.ladders, *ladders]
        ladders.append(more_nodes.more_nodes(study, [pod.shape.spec]))
    return Obstacle(next(iter(plugins), ""), summary, origin, ladders)


def _hoard(study: Study, waiting: Subject, rejecting: dict[str, Verdict]) -> Obstacle | None:
    """The workload that requests the most that it never uses, of what the pod lacks."""
    reasons = {each.reason for each in rejecting["NodeResourcesFit"].objections}
    idle: list[tuple[int, str, int, Subject]] = []
    for ref in waiting.plane.meter.peaks.keys() & study.subjects.keys():
        other = replace(study.subjects[ref], plane=waiting.plane)
        for resource in (each for each in _ROUNDED_TO if f"Insufficient {each}" in reasons):
            use, requested = other.peak_use(resource), other.newest.shape.requests.get(resource, 0)
            if use is not None and 2 * use < requested:
                idle.append(((requested - use) * len(other.pods), resource, use, other))
    if not idle:
        return None
    _, resource, use, other = max(idle, key=lambda each: (each[:2], each[3].ref))
    asked, used = (format_amount(resource, n) for n in (other.newest.shape.requests[resource], use))
    summary = (
        f"Requests decide, not usage: each pod of {other.name} requests {asked} of "
        f"{resource}, and uses at most {used}"
    )
    origin = other.place(*resizing.field_of(other, "requests", resource))
    return Obstacle("NodeResourcesFit", summary, origin, [resizing.fitted(other, resource)])


def _below(spec: Origin | None, rule: Origin | None) -> Path:
    if spec and rule and Origin(rule.document, rule.path[: len(spec.path)]) == spec:
        return rule.path[len(spec.path) :]
    return ()


def other_key(subject: Subject, key: str) -> str:
    """The nodes' label that a topology key most likely means."""
    known = {name for node in subject.cluster.nodes for name in node.labels}
    usual = [each for each in (ZONE, HOSTNAME) if each in known]
    named = (each for each in usual if each.endswith(domain_word(key)))
    return closest(key, known - {key}, 0.8) or next(named, usual[0] if usual else key)


def _spread(case: _Case) -> Iterator[Ladder]:
    subject, nodes = case.subject, case.subject.cluster.nodes
    hard = [
        (each, case.spec.below(SPREAD, index))
        for index, each in enumerate(subject.spec.topology_spread_constraints)
        if each.is_hard
    ]
    if unlabelled := [(c, at) for c, at in hard if not nodes.domains(c.topology_key).complete]:
        key, at = unlabelled[0][0].topology_key, unlabelled[0][1]
        yield more_nodes.labelled(case.study, key)
        if (meant := other_key(subject, key)) != key:
            yield edits.once(
                f"Spread over {meant} instead", edits.put(at.below("topologyKey"), meant)
            )
        if not nodes.domains(key).values:
            return
    if ignoring := [at for each, at in hard if each.node_taints_policy == "Ignore"]:
        changes = (edits.put(at.below("nodeTaintsPolicy"), "Honor") for at in ignoring)
        yield edits.once(
            "Set nodeTaintsPolicy: Honor, so that tainted nodes do not count", *changes
        )
    no_minimum = [edits.drop(at.below("minDomains")) for each, at in hard if each.min_domains]
    if no_minimum:
        yield edits.once("Remove minDomains", *no_minimum)
    if hard:
        softened = (edits.put(at.below("whenUnsatisfiable"), "ScheduleAnyway") for _, at in hard)
        yield edits.once("Make the spread soft: ScheduleAnyway", *softened, *no_minimum)
    if len(case.rule) == 2 and case.rule[0] == SPREAD:
        stated = subject.spec.topology_spread_constraints[int(case.rule[1])].max_skew
        field = case.spec.below(*case.rule, "maxSkew")
        yield tuple(
            Remedy(f"Raise maxSkew to {skew}", (edits.put(field, skew),))
            for skew in range(stated + 1, len(subject.pods) + 1)
        )


def _taints(case: _Case) -> Iterator[Ladder]:
    cluster, spec = case.subject.cluster, case.subject.spec
    selected = zip(cluster.nodes, cluster.masks.selected_by(spec), strict=True)
    barring = dict.fromkeys(
        tuple(untolerated(node.taints, spec.tolerations)) for node, suits in selected if suits
    )
    own = [
        taints
        for taints in barring
        if taints and not any(each.key.startswith(_SET_BY_KUBERNETES) for each in taints)
    ]
    for taints in own[:_MOST_TAINTS]:
        yield remedies.tolerating(case.subject, taints)


def unpinning(subject: Subject, spec: Origin, key: str | None = None) -> Iterator[Ladder]:
    """Loosens its nodeSelector and required node affinity, or the parts that name the key."""
    for name, value in subject.spec.node_selector.items():
        if key in (None, name):
            change = edits.drop(spec.below("nodeSelector", name))
            yield edits.once(f"Remove {name}: {value} from its nodeSelector", change)
    required, rules = subject.spec.affinity.node_affinity.required, ("affinity", "nodeAffinity")
    terms = required.node_selector_terms if required and subject.ref.kind != "DaemonSet" else ()
    if any(key in (None, each.key) for term in terms for each in term.match_expressions):
        preferences = (
            [
                {"key": each.key, "operator": each.operator}
                | ({"values": list(each.values)} if each.values else {})
                for each in term.match_expressions
            ]
            for term in terms
        )
        changes = [
            edits.add(
                spec.below(*rules, PREFERRED),
                {"weight": 100, "preference": {"matchExpressions": each}},
            )
            for each in preferences
        ]
        dropped = edits.drop(spec.below(*rules, REQUIRED))
        yield edits.once("Make its node affinity preferred", *changes, dropped)


def _node_affinity(case: _Case) -> Iterator[Ladder]:
    subject = case.subject
    for key, value in subject.spec.node_selector.items():
        values = subject.cluster.nodes.domains(key).values
        if value not in values and (meant := closest(value, values)):
            change = edits.put(case.spec.below("nodeSelector", key), meant)
            yield edits.once(f"Select {key}: {meant} instead", change)
        elif not values and key != ZONE:
            yield more_nodes.labelled(case.study, key, value)
    if not subject.cluster.masks.selected_by(subject.spec).any() or subject.ref.kind != "DaemonSet":
        yield from unpinning(subject, case.spec)


def _pod_affinity(case: _Case) -> Iterator[Ladder]:
    term = case.spec.below(*case.rule) if case.rule else case.objection.origin
    if not term or term.path[-2:-1] != (REQUIRED,):
        return
    repels = term.path[-3] == "podAntiAffinity"
    whose = "its" if case.rule else "the other pod's"
    yield edits.once(f"Make {whose} {'anti-' * repels}affinity preferred", edits.prefer(term))
    if case.rule and repels:
        written = case.subject.spec.affinity.pod_anti_affinity.required[int(case.rule[-1])]
        if written.topology_key != HOSTNAME:
            change = edits.put(term.below("topologyKey"), HOSTNAME)
            yield edits.once("Keep its pods on separate nodes, not further apart", change)


def _resources(case: _Case) -> Iterator[Ladder]:
    subject, shape = case.subject, case.subject.pending[-1].shape
    if any(count and n <= shape.priority for n, count in subject.cluster.priorities.items()):
        yield _outranking(case)
    if "requests" not in case.rule:
        return
    resource = str(case.rule[-1])
    amount = shape.requests[resource]
    yield more_nodes.larger_nodes(case.study, shape.spec, resource, amount)
    if resource in _ROUNDED_TO and subject.peak_use(resource) is not None:
        yield resizing.fitted(subject, resource)
    elif unit := _ROUNDED_TO.get(resource):
        sizes = dict.fromkeys(amount * tenths // 10 // unit * unit for tenths in range(9, 0, -1))
        yield tuple(
            Remedy(
                f"Request {size} of {resource}, if that is all it needs",
                (edits.put(case.spec.below(*case.rule), size),),
            )
            for size in (format_amount(resource, each) for each in sizes if each)
        )


def _outranking(case: _Case) -> Ladder:
    """Other workloads would only pass the shortage on; a node's daemon has nowhere else to go."""
    if case.subject.ref.kind != "DaemonSet":
        return ()
    change = edits.put(case.spec.below("priorityClassName"), "system-node-critical")
    return edits.once("Let it preempt: priorityClassName: system-node-critical", change)


_SUGGESTIONS: dict[str, Callable[[_Case], Iterator[Ladder]]] = {
    "PodTopologySpread": _spread,
    "TaintToleration": _taints,
    "NodeAffinity": _node_affinity,
    "InterPodAffinity": _pod_affinity,
    "NodeResourcesFit": _resources,
}
