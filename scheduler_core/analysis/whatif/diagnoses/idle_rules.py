"""Rules that Kubernetes accepts, and that have no effect or lose."""

from collections.abc import Iterator

from scheduler_core.analysis.whatif import edits, more_nodes
from scheduler_core.analysis.whatif.diagnoses.obstacles import other_key
from scheduler_core.analysis.whatif.findings import Finding, Ladder, Symptom
from scheduler_core.analysis.whatif.remedies import SPREAD
from scheduler_core.analysis.whatif.study import Scene
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.analysis.whatif.trials import Kind
from scheduler_core.cluster.pods import scope_of
from scheduler_core.manifests.fields import closest
from scheduler_core.objects.affinity import (
    PREFERRED,
    REQUIRED,
    PodAffinityTerm,
    TopologySpreadConstraint,
)
from scheduler_core.objects.base import FrozenMap, Path
from scheduler_core.objects.policies import PodDisruptionBudget
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.workloads import Workload, template_of


def findings(scene: Scene) -> Iterator[Finding]:
    if scene.trial.kind is not Kind.START:
        return
    for subject in scene.subjects:
        for index, constraint in enumerate(subject.spec.topology_spread_constraints):
            yield from _spread(scene, subject, constraint, (SPREAD, index))
        affinity = subject.spec.affinity
        for field, rules in (
            ("podAffinity", affinity.pod_affinity),
            ("podAntiAffinity", affinity.pod_anti_affinity),
        ):
            # A required affinity that matches nothing is far from idle: it keeps the pod Pending.
            for index, term in enumerate(rules.required if field == "podAntiAffinity" else ()):
                yield from _term(scene, subject, term, ("affinity", field, REQUIRED, index))
            for index, each in enumerate(rules.preferred):
                path = ("affinity", field, PREFERRED, index, "podAffinityTerm")
                yield from _term(scene, subject, each.pod_affinity_term, path)
        yield from _preferences(subject)
    yield from _budgets(scene)


def _idle(subject: Subject, path: Path, clause: str, *ladders: Ladder) -> Finding:
    rule = "spread constraint" if path[0] == SPREAD else path[1]
    message = f"A {rule} of {subject.name} does nothing: {clause}."
    cause = "/".join(map(str, path))
    return Finding(subject.ref, Symptom.IDLE_RULE, cause, message, subject.place(*path), [*ladders])


def _own_selector(subject: Subject, path: Path) -> Ladder:
    if not (origin := subject.template_origin) or not subject.own_labels:
        return ()
    change = edits.put(origin.below(*path, "labelSelector"), {"matchLabels": subject.own_labels})
    return edits.once(f"Select the pods of {subject.name}", change)


def _unknown_key(scene: Scene, subject: Subject, key: str, path: Path) -> Iterator[Finding]:
    if len(subject.cluster.nodes) and not subject.cluster.nodes.domains(key).values:
        ladders, meant = [more_nodes.labelled(scene.study, key)], other_key(subject, key)
        if (origin := subject.template_origin) and meant != key:
            change = edits.put(origin.below(*path, "topologyKey"), meant)
            ladders.insert(0, edits.once(f"Go by {meant} instead", change))
        yield _idle(subject, (*path, "topologyKey"), f"no node has the label {key}", *ladders)


def _spread(
    scene: Scene, subject: Subject, constraint: TopologySpreadConstraint, path: Path
) -> Iterator[Finding]:
    selector = constraint.label_selector
    if selector is None or selector.is_empty:
        clause = f"its labelSelector is {'empty' if selector else 'missing'}, so it counts no pods"
        yield _idle(subject, path, clause, _own_selector(subject, path))
    elif not selector.matches(subject.newest.shape.labels):
        clause = f"its labelSelector, {selector}, misses its own pods, so they never count"
        yield _idle(subject, (*path, "labelSelector"), clause, _own_selector(subject, path))
    if not constraint.is_hard:
        yield from _unknown_key(scene, subject, constraint.topology_key, path)


def _term(scene: Scene, subject: Subject, term: PodAffinityTerm, path: Path) -> Iterator[Finding]:
    selector, shape = term.label_selector, subject.newest.shape
    if selector is None:
        yield _idle(subject, path, "it has no labelSelector", _own_selector(subject, path))
    elif not term.mismatch_label_keys and not subject.cluster.tallies.shapes_in(
        scope_of(term, shape.namespace)
    ):
        clause = f"no pod in its namespaces matches {selector}"
        ladder = _own_selector(subject, path) if path[1] == "podAntiAffinity" else ()
        yield _idle(subject, (*path, "labelSelector"), clause, ladder)
    yield from _unknown_key(scene, subject, term.topology_key, path)


def _preferences(subject: Subject) -> Iterator[Finding]:
    cluster, terms = subject.cluster, subject.spec.affinity.node_affinity.preferred
    path: Path = ("affinity", "nodeAffinity", PREFERRED)
    if not terms or not subject.serving:
        return
    liking = cluster.masks.preference(terms)
    if not liking.any():
        yield _idle(subject, path, "no node matches its preference")
        return
    astray = [pod for pod in subject.serving if not liking[cluster.nodes.slots[pod.node or ""]]]
    cycle = subject.plane.scheduler.cycle
    if not astray or astray[0].shape.spec.scheduler_name not in cycle.profiles:
        return
    if not liking[cycle.plan(astray[0].shape).feasible()].any():
        return
    message = (
        f"{len(astray)} of the {len(subject.serving)} pods of {subject.name} are not on the nodes "
        "that it prefers, although those have room: a preference is one score among several, and "
        "spreading and free room outweigh it."
    )
    ladders = []
    if (origin := subject.template_origin) and not subject.spec.affinity.node_affinity.required:
        ladders = [
            edits.once("Make the preference a requirement", edits.require(origin.below(*path)))
        ]
    yield Finding(subject.ref, Symptom.IDLE_RULE, "lost", message, subject.place(*path), ladders)


def _budgets(scene: Scene) -> Iterator[Finding]:

    idle = [
        budget.object
        for plane in scene.run.planes
        for budget in plane.cluster.budgets.by_ref.values()
        if not plane.cluster.tallies.shapes_in(budget.scope)
    ]
    for budget in idle:
        selector, written = budget.spec.selector, scene.written.get(budget.ref)
        if not (written and written.origin) or _has_template_for(scene, budget):
            continue
        near = {
            str(LabelSelector(match_labels=FrozenMap(each.own_labels))): each
            for each in scene.subjects
            if each.ref.namespace == budget.namespace and not each.budgets
        }
        namesake = next((each for each in near.values() if each.name == budget.name), None)
        meant = namesake or near.get(closest(str(selector), near) or "")
        origin, workload = written.origin.below("spec", "selector"), meant.ref if meant else None
        message = f"The budget {budget.name} protects nothing: its selector matches no pod."
        finding = Finding(workload, Symptom.IDLE_RULE, str(budget.ref), message, origin)
        if meant:
            change = edits.put(origin, {"matchLabels": meant.own_labels})
            finding.ladders = [edits.once(f"Select the pods of {meant.name}", change)]
        yield finding


def _has_template_for(scene: Scene, budget: PodDisruptionBudget) -> bool:
    selector = budget.spec.selector
    return selector is not None and any(
        isinstance(each, Workload)
        and each.namespace == budget.namespace
        and selector.matches(template_of(each)[0].metadata.labels)
        for each, _ in scene.written.values()
    )
