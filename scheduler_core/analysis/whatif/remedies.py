"""Remedies that several diagnoses suggest. Each gives an empty ladder where it cannot apply."""

from typing import Any

from scheduler_core.analysis.whatif import edits
from scheduler_core.analysis.whatif.findings import Edit, Ladder, Remedy
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.objects.labels import POD_TEMPLATE_HASH
from scheduler_core.scheduler.wording import domain_word

SPREAD = "topologySpreadConstraints"


def replicas(subject: Subject, least: int, *also: Edit, besides: str = "") -> Ladder:
    if not (subject.is_scalable and subject.origin):
        return ()
    field = subject.origin.below("spec", "replicas")
    return tuple(
        Remedy(f"Run {count} replicas of {subject.name}{besides}", (edits.put(field, count), *also))
        for count in range(least, least + 3)
    )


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
