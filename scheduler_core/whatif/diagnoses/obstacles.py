"""What keeps a pod Pending, and the edits that could get it past each filter."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from scheduler_core.manifests.fields import closest
from scheduler_core.objects.affinity import PREFERRED, REQUIRED
from scheduler_core.objects.base import Origin, Path
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.pods import DEFAULT_SCHEDULER
from scheduler_core.objects.policies import PriorityClass
from scheduler_core.objects.quantities import CPU, MEMORY, format_amount
from scheduler_core.objects.taints import untolerated
from scheduler_core.scheduler.explanation import NodeResult, Objection
from scheduler_core.scheduler.wording import listed
from scheduler_core.whatif.baseline import Baseline
from scheduler_core.whatif.diagnoses.supply import shortage
from scheduler_core.whatif.diagnoses.tied_volumes import TiedVolume, network_storage, tied_volume
from scheduler_core.whatif.findings import FixCandidates, Remedy
from scheduler_core.whatif.fixes import edits, more_nodes, remedies, resizing
from scheduler_core.whatif.fixes.remedies import SPREAD
from scheduler_core.whatif.workload_views import WorkloadView

_SET_BY_KUBERNETES = ("node.kubernetes.io/", "node-role.kubernetes.io/")
_MOST_TAINTS = 3
_STAYS_UNEVEN = "When the lost nodes return, the pods stay uneven until something moves them."
_MAY_GATHER = "More of its pods may then share one zone or node when room is short."
_NEEDS_NODES = "The simulation does not know whether the application needs those nodes."
_VOLUME_FILTERS = {"VolumeBinding", "VolumeZone"}
_ADVICE = {
    "PodTopologySpread": "Set nodeTaintsPolicy: Honor, or make the spread ScheduleAnyway.",
    "InterPodAffinity": "Make the rule preferred, or add nodes.",
    "NodeResourcesFit": "Add nodes, or lower the requests.",
}
_ROUNDED_TO = {CPU: 10, MEMORY: 2**20}


class Obstacle(NamedTuple):
    plugin: str
    summary: str
    origin: Origin | None
    suggestions: list[FixCandidates]
    advice: str = ""


class _Case(NamedTuple):
    baseline: Baseline
    view: WorkloadView
    spec: Origin
    """Of the workload's pod spec."""
    objection: Objection
    rule: Path
    """Below that spec; empty if the rule is another workload's."""


def obstacle(baseline: Baseline, view: WorkloadView) -> Obstacle:
    """For a workload with Pending pods."""
    pod, scheduler = view.pending[-1], view.plane.scheduler
    volume = tied_volume(view, pod)
    in_reach = {n.name for n in (volume.nodes if volume else ()) if n.reporting and not n.cordoned}
    explanation, spec = scheduler.explain(pod, sample=in_reach), view.template_origin
    if scheduler.why_not_attempted(pod):
        field = "schedulingGates" if pod.shape.spec.scheduling_gates else "schedulerName"
        title = f"Remove its {field}" + f", for {DEFAULT_SCHEDULER}" * (field == "schedulerName")
        suggestions = [edits.once(title, edits.drop(spec.below(field)))] if spec else []
        if field == "schedulingGates":
            return Obstacle(field, explanation.summary, view.place(field), suggestions)
        summary = f"{explanation.summary}. If your cluster runs that scheduler, this is no fault"
        advice = "Add a KubeSchedulerConfiguration with a profile of that name."
        return Obstacle(field, summary, view.place(field), suggestions, advice)
    order = [each.name for each in scheduler.cycle.prepared(pod.shape).profile.filters]
    rejecting = {each.plugin: each for each in reversed(explanation.verdicts) if each.plugin}
    # The last filter to reject any node is what stops the nodes that came closest.
    plugins = sorted(rejecting, key=order.index, reverse=True)
    suggestions, origins = [], []
    for plugin in plugins:
        objection = rejecting[plugin].objections[0]
        rule = _below(pod.origin, objection.origin)
        origins.append(view.place(*rule) if rule else objection.origin)
        if spec and (suggest := _SUGGESTIONS.get(plugin)):
            suggestions += suggest(_Case(baseline, view, spec, objection, rule))
    summary, origin = explanation.summary, next(iter(origins), None) or view.place()
    if volume and rejecting.keys() & _VOLUME_FILTERS:
        there = next((v for v in explanation.verdicts if v.node in in_reach and v.plugin), None)
        return _held_by_volume(baseline, view, volume, there, suggestions)
    if polite := _never_preempts(baseline, view):
        summary += f". {polite.summary}"
        return polite._replace(summary=summary, suggestions=[*polite.suggestions, *suggestions])
    if plugins[:1] == ["NodeResourcesFit"] and (
        unused := _largest_unused_request(baseline, view, rejecting)
    ):
        summary, origin = f"{summary}. {unused.summary}", unused.origin
        suggestions = [*unused.suggestions, *suggestions]
    if not view.is_daemon:
        if outlook := explanation.outlook:
            summary += f"; and {outlook.brief}"
            lack = shortage(baseline, view)
            origin, suggestions = (lack.origin or origin, [*lack.suggestions, *suggestions])
        suggestions.append(more_nodes.more_nodes(baseline, [pod.shape.spec]))
    plugin = next(iter(plugins), "")
    return Obstacle(plugin, summary, origin, suggestions, _ADVICE.get(plugin, ""))


def _held_by_volume(
    baseline: Baseline,
    view: WorkloadView,
    volume: TiedVolume,
    there: NodeResult | None,
    for_other_filters: list[FixCandidates],
) -> Obstacle:
    """`there` is the verdict on a node that the volume reaches."""
    summary, suggestions = volume.clause, list(network_storage(baseline, view, volume))
    if not volume.is_out_of_reach:
        summary += f"; and on {there.node}, {there.objections[0].detail}" if there else ""
        suggestions += [*for_other_filters, more_nodes.more_nodes(baseline, [view.spec])]
    origin = view.place("volumes") if view.ref.kind != "StatefulSet" else view.origin
    return Obstacle(volume.code, summary, origin, suggestions, volume.why("").advice)


def _never_preempts(baseline: Baseline, view: WorkloadView) -> Obstacle | None:
    """Asks the scheduler whether a copy of the pod that may preempt would find a node."""
    pod = view.pending[-1]
    shape, name = pod.shape, pod.shape.spec.priority_class_name
    if shape.spec.preemption_policy != "Never":
        return None
    spec = replace(shape.spec, preemption_policy="PreemptLowerPriority")
    willing = copy(shape)
    willing.spec = spec
    if not (
        found := view.plane.scheduler.cycle.attempt(replace(pod, shape=willing), None).preemption
    ):
        return None
    victims = listed([*dict.fromkeys((each.workload or each.ref).name for each in found.victims)])
    classes = [
        each
        for each in baseline.written.values()
        if isinstance(each.object, PriorityClass) and each.object.preemption_policy == "Never"
        if (each.object.name == name if name else each.object.global_default)
    ]
    fields = [each.origin.below("preemptionPolicy") for each in classes if each.origin]
    own = [view.template_origin.below("preemptionPolicy")] if view.template_origin else []
    holder = f"its PriorityClass {classes[0].object.name}" if classes else "it"
    summary = (
        f"It could take the room of {victims}, with a lower priority, but {holder} has "
        "preemptionPolicy: Never"
    )
    fix = edits.once(
        "Let it preempt: remove preemptionPolicy: Never",
        *map(edits.drop, (*fields, *own)),
        caveat=(
            "It may then preempt any pod with a lower priority. A PriorityClass cannot be changed: "
            "delete it, and create it again."
        ),
    )
    origin = next(iter(fields), view.place("preemptionPolicy"))
    return Obstacle("preemptionPolicy", summary, origin, [fix], "Remove preemptionPolicy: Never.")


def _largest_unused_request(
    baseline: Baseline, waiting: WorkloadView, rejecting: dict[str, NodeResult]
) -> Obstacle | None:
    """The workload that requests the most that it never uses, of what the pod lacks."""
    node, needs = rejecting["NodeResourcesFit"].node, waiting.pending[-1].shape.requests
    nodes = waiting.cluster.nodes
    slot = nodes.slots[node]
    free = {each: (nodes.allocatable(each) - nodes.requested(each))[slot] for each in _ROUNDED_TO}
    idle: list[tuple[int, str, int, WorkloadView]] = []
    for ref in waiting.plane.meter.peaks.keys() & baseline.views.keys():
        other = replace(baseline.views[ref], plane=waiting.plane)
        for resource in (each for each in _ROUNDED_TO if needs.get(each, 0) > max(free[each], 0)):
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


def other_key(view: WorkloadView, key: str) -> str:
    """The nodes' label that a topology key most likely means."""
    known = {name for node in view.cluster.nodes for name in node.labels}
    usual = [each for each in (ZONE, HOSTNAME) if each in known]
    named = (each for each in usual if key != HOSTNAME and each.endswith(key.rpartition("/")[2]))
    return closest(key, known - {key}, 0.8) or next(named, usual[0] if usual else key)


def _spread(case: _Case) -> Iterator[FixCandidates]:
    view, nodes = case.view, case.view.cluster.nodes
    hard = [
        (each, case.spec.below(SPREAD, index))
        for index, each in enumerate(view.spec.topology_spread_constraints)
        if each.is_hard
    ]
    if unlabelled := [(c, at) for c, at in hard if not nodes.domains(c.topology_key).complete]:
        key, at = unlabelled[0][0].topology_key, unlabelled[0][1]
        yield more_nodes.labelled(case.baseline, key)
        if (meant := other_key(view, key)) != key:
            yield edits.once(
                f"Spread over {meant} instead", edits.put(at.below("topologyKey"), meant)
            )
        if not nodes.domains(key).values:
            return
    if ignoring := [at for each, at in hard if each.node_taints_policy == "Ignore"]:
        changes = (edits.put(at.below("nodeTaintsPolicy"), "Honor") for at in ignoring)
        yield edits.once(
            "Set nodeTaintsPolicy: Honor, so that tainted nodes do not count",
            *changes,
            caveat=_STAYS_UNEVEN,
        )
    no_minimum = [edits.drop(at.below("minDomains")) for each, at in hard if each.min_domains]
    if no_minimum:
        yield edits.once("Remove minDomains", *no_minimum, caveat=_MAY_GATHER)
    if hard:
        softened = (edits.put(at.below("whenUnsatisfiable"), "ScheduleAnyway") for _, at in hard)
        yield edits.once(
            "Make the spread soft: ScheduleAnyway", *softened, *no_minimum, caveat=_MAY_GATHER
        )
    if len(case.rule) == 2 and case.rule[0] == SPREAD:
        stated = view.spec.topology_spread_constraints[int(case.rule[1])].max_skew
        field = case.spec.below(*case.rule, "maxSkew")
        yield tuple(
            Remedy(f"Raise maxSkew to {skew}", (edits.put(field, skew),), _MAY_GATHER)
            for skew in range(stated + 1, len(view.pods) + 1)
        )


def _taints(case: _Case) -> Iterator[FixCandidates]:
    cluster, spec = case.view.cluster, case.view.spec
    selected = zip(cluster.nodes, cluster.masks.selected_by(spec), strict=True)
    tainted = dict.fromkeys(node.taints for node, suits in selected if suits)
    barring = dict.fromkeys(tuple(untolerated(taints, spec.tolerations)) for taints in tainted)
    own = [
        taints
        for taints in barring
        if taints and not any(each.key.startswith(_SET_BY_KUBERNETES) for each in taints)
    ]
    for taints in own[:_MOST_TAINTS]:
        yield remedies.tolerating(case.view, taints)


def unpinning(view: WorkloadView, spec: Origin, key: str | None = None) -> Iterator[FixCandidates]:
    """Loosens its nodeSelector and required node affinity, or the parts that name the key."""
    for name, value in view.spec.node_selector.items():
        if key in (None, name):
            change = edits.drop(spec.below("nodeSelector", name))
            yield edits.once(
                f"Remove {name}: {value} from its nodeSelector", change, caveat=_NEEDS_NODES
            )
    required, rules = view.spec.affinity.node_affinity.required, ("affinity", "nodeAffinity")
    terms = required.node_selector_terms if required and not view.is_daemon else ()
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
        yield edits.once("Make its node affinity preferred", *changes, dropped, caveat=_NEEDS_NODES)


def _node_affinity(case: _Case) -> Iterator[FixCandidates]:
    view = case.view
    for key, value in view.spec.node_selector.items():
        values = view.cluster.nodes.domains(key).values
        if value not in values and (meant := closest(value, values)):
            change = edits.put(case.spec.below("nodeSelector", key), meant)
            yield edits.once(f"Select {key}: {meant} instead", change)
        elif not values and key != ZONE:
            yield more_nodes.labelled(case.baseline, key, value)
    if not view.cluster.masks.selected_by(view.spec).any() or not view.is_daemon:
        yield from unpinning(view, case.spec)


def _pod_affinity(case: _Case) -> Iterator[FixCandidates]:
    term = case.spec.below(*case.rule) if case.rule else case.objection.origin
    if not term or term.path[-2:-1] != (REQUIRED,):
        return
    repels = term.path[-3] == "podAntiAffinity"
    whose = "its" if case.rule else "the other pod's"
    yield edits.once(
        f"Make {whose} {'anti-' * repels}affinity preferred",
        edits.prefer(term),
        caveat=_MAY_GATHER if repels else _NEEDS_NODES,
    )
    if case.rule and repels:
        written = case.view.spec.affinity.pod_anti_affinity.required[int(case.rule[-1])]
        if written.topology_key != HOSTNAME:
            change = edits.put(term.below("topologyKey"), HOSTNAME)
            yield edits.once(
                "Keep its pods on separate nodes, not further apart", change, caveat=_MAY_GATHER
            )


def _resources(case: _Case) -> Iterator[FixCandidates]:
    view, shape = case.view, case.view.pending[-1].shape
    if any(count and n <= shape.priority for n, count in view.cluster.priorities.items()):
        yield _higher_priority(case)
    if "requests" not in case.rule:
        return
    resource = str(case.rule[-1])
    amount = shape.requests[resource]
    yield more_nodes.larger_nodes(case.baseline, shape.spec, resource, amount)
    if resource in _ROUNDED_TO and view.peak_use(resource) is not None:
        yield resizing.fitted(view, resource)
    elif unit := _ROUNDED_TO.get(resource):
        sizes = dict.fromkeys(amount * tenths // 10 // unit * unit for tenths in range(9, 0, -1))
        yield tuple(
            Remedy(
                f"Request {size} of {resource}, if that is all it needs",
                (edits.put(case.spec.below(*case.rule), size),),
                "The simulation does not know how much the application really uses.",
            )
            for size in (format_amount(resource, each) for each in sizes if each)
        )


def _higher_priority(case: _Case) -> FixCandidates:
    """Other workloads would only pass the shortage on; a node's daemon has nowhere else to go."""
    if not case.view.is_daemon:
        return ()
    change = edits.put(case.spec.below("priorityClassName"), "system-node-critical")
    return edits.once(
        "Let it preempt: priorityClassName: system-node-critical",
        change,
        caveat="It may then preempt almost any other pod.",
    )


_SUGGESTIONS: dict[str, Callable[[_Case], Iterator[FixCandidates]]] = {
    "PodTopologySpread": _spread,
    "TaintToleration": _taints,
    "NodeAffinity": _node_affinity,
    "InterPodAffinity": _pod_affinity,
    "NodeResourcesFit": _resources,
}
