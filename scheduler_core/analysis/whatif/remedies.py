"""Remedies that several diagnoses suggest. Each gives an empty ladder where it cannot apply."""

from collections.abc import Sequence
from typing import Any

from scheduler_core.analysis.whatif import edits
from scheduler_core.analysis.whatif.findings import Edit, Ladder, Remedy
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.objects.affinity import REQUIRED
from scheduler_core.objects.base import Origin
from scheduler_core.objects.fleet import App
from scheduler_core.objects.labels import HOSTNAME, POD_TEMPLATE_HASH
from scheduler_core.objects.taints import Taint
from scheduler_core.scheduler.wording import domain_word

SPREAD = "topologySpreadConstraints"


def _range_origin(subject: Subject) -> Origin | None:
    """Of the minReplicas and maxReplicas that overrule its own number."""
    written = subject.entry.object if subject.entry else None
    if isinstance(written, App) and written.spec.autoscaling and subject.origin:
        return subject.origin.below("spec", "autoscaling")
    return subject.autoscaler_origin and subject.autoscaler_origin.below("spec")


def replicas_origin(subject: Subject) -> Origin | None:
    """Of the field that decides how few pods it has."""
    if bounds := _range_origin(subject):
        return bounds.below("minReplicas")
    return subject.origin and subject.origin.below("spec", "replicas")


def replicas(
    subject: Subject, least: int, doses: int = 3, also: Sequence[Edit] = (), besides: str = ""
) -> Ladder:
    if not (subject.is_scalable and (field := replicas_origin(subject))):
        return ()
    bounds, scaler = _range_origin(subject), subject.autoscaler

    def dose(count: int) -> Remedy:
        title, changes = f"Run {count} replicas of {subject.name}", [edits.put(field, count)]
        if bounds and scaler:
            title = f"Raise the minReplicas of {subject.name} to {count}"
            if count > scaler.object.spec.max_replicas:
                changes.append(edits.put(bounds.below("maxReplicas"), count))
        return Remedy(title + besides, (*changes, *also))

    return tuple(map(dose, range(least, least + doses)))


def replicas_with_budget(subject: Subject) -> Ladder:
    """For a lone pod, which no budget can both protect and let go."""
    guard = [edit for remedy in budget(subject) for edit in remedy.edits]
    return replicas(subject, 2, 1, guard, ", with a budget" * bool(guard))


def tolerating(subject: Subject, taints: Sequence[Taint]) -> Ladder:
    if not (origin := subject.template_origin):
        return ()
    tolerations = (
        {"key": each.key}
        | ({"value": each.value} if each.value else {"operator": "Exists"})
        | {"effect": each.effect}
        for each in taints
    )
    return edits.once(
        f"Tolerate {' and '.join(map(str, taints))}",
        *(edits.add(origin.below("tolerations"), each) for each in tolerations),
    )


def anti_affinity(subject: Subject) -> Ladder:
    """Only where nodes come on demand: with a fixed number it would deadlock a rollout."""
    origin = subject.template_origin
    if not (origin and subject.is_scalable and subject.plane.capacity.is_elastic):
        return ()
    term = {"topologyKey": HOSTNAME, "labelSelector": {"matchLabels": subject.own_labels}}
    change = edits.add(origin.below("affinity", "podAntiAffinity", REQUIRED), term)
    return edits.once(f"Give each pod of {subject.name} its own node, by anti-affinity", change)


def spreading(subject: Subject, key: str, when: str = "DoNotSchedule") -> Edit | None:
    """A spread in the form that survives an outage and a rollout."""
    if not (origin := subject.template_origin) or not subject.is_scalable:
        return None
    constraint: dict[str, Any] = {
        "maxSkew": 1,
        "topologyKey": key,
        "whenUnsatisfiable": when,
        "nodeTaintsPolicy": "Honor",
        "labelSelector": {"matchLabels": subject.own_labels},
    }
    if subject.ref.kind == "Deployment":
        constraint["matchLabelKeys"] = [POD_TEMPLATE_HASH]
    if when == "DoNotSchedule" and subject.plane.capacity.is_elastic:
        constraint["minDomains"] = 2  # the scheduler counts only the domains that have a node
    keys = [each.topology_key for each in subject.spec.topology_spread_constraints]
    return edits.put(origin.below(SPREAD, [*keys, key].index(key)), constraint)


def spread(subject: Subject, key: str) -> Ladder:
    edit = spreading(subject, key)
    title = f"Require {subject.name} to spread over {domain_word(key)}s"
    return edits.once(title, edit) if edit else ()


def rolling(subject: Subject, title: str, **bounds: int) -> Ladder:
    if not subject.origin or subject.ref.kind not in ("Deployment", "DaemonSet"):
        return ()
    field = "strategy" if subject.ref.kind == "Deployment" else "updateStrategy"
    strategy = subject.origin.below("spec", field)
    changes = [edits.put(strategy.below("rollingUpdate", name), n) for name, n in bounds.items()]
    return edits.once(title, edits.put(strategy.below("type"), "RollingUpdate"), *changes)


def budget(subject: Subject) -> Ladder:
    if subject.budgets or not subject.is_scalable:
        return ()
    new = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": subject.name, "namespace": subject.ref.namespace},
        "spec": {"maxUnavailable": 1, "selector": {"matchLabels": subject.own_labels}},
    }
    return edits.once(f"Give {subject.name} a budget of maxUnavailable: 1", edits.append(new))
