"""Remedies that fit a workload's requests and limits to what its pods really use."""

from itertools import count, islice
from typing import Literal

from scheduler_core.analysis.whatif import edits
from scheduler_core.analysis.whatif.findings import Edit, Ladder, Remedy
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.cluster.usage import limit_of
from scheduler_core.controllers.vertical_autoscaler import with_margin
from scheduler_core.objects.base import Path
from scheduler_core.objects.quantities import (
    CPU,
    MEBIBYTE,
    MEMORY,
    format_amount,
    in_scheduler_units,
)

Side = Literal["requests", "limits"]

_LIMIT_DOSES = 12


def written(resource: str, amount: int) -> str:
    """Never rounded down, as `format_amount` may."""
    if resource == CPU or not amount % (1024 * MEBIBYTE):
        return format_amount(resource, amount)
    return f"{-(-amount // MEBIBYTE)}Mi"


def _stated(subject: Subject, side: Side, resource: str) -> dict[Path, int]:
    """By where it stands in the pod spec. A pod-level amount hides those of the containers."""
    spec = subject.spec
    holders = {("containers", n): each.resources for n, each in enumerate(spec.containers)}
    amounts: dict[Path, int] = {
        (*path, "resources", side, resource): getattr(each, side).get(resource, 0)
        for path, each in holders.items()
    }
    if spec.resources and (whole := getattr(spec.resources, side).get(resource)):
        amounts = {("resources", side, resource): whole}
    return {path: in_scheduler_units({resource: n})[resource] for path, n in amounts.items()}


def field_of(subject: Subject, side: Side, resource: str) -> Path:
    """The largest part of the pod's amount."""
    amounts = _stated(subject, side, resource)
    return max(amounts, key=amounts.__getitem__)


def _changed_by(subject: Subject, side: Side, resource: str, growth: int) -> Edit | None:
    path = field_of(subject, side, resource)
    amount = _stated(subject, side, resource)[path] + growth
    if amount <= 0 or not (origin := subject.template_origin):
        return None
    return edits.put(origin.below(*path), written(resource, amount))


def fitting_request(subject: Subject, resource: str, use: int) -> int:
    """An autoscaler that aims at a share of the request must not be set off by the change."""
    aims = subject.autoscaler.object.aims() if subject.autoscaler else ()
    shares = [each.amount for each in aims if each.resource == resource and each.is_percentage]
    return max([with_margin(resource, use), *(-(-use * 100 // share) for share in shares)])


def fitted(subject: Subject, resource: str) -> Ladder:
    """Its request, up or down, to its peak use and a margin."""
    if (use := subject.peak_use(resource)) is None:
        return ()
    amount = fitting_request(subject, resource, max(use, 1))
    amount = min(amount, limit_of(subject.spec, resource) or amount)
    growth = amount - subject.newest.shape.requests.get(resource, 0)
    edit = _changed_by(subject, "requests", resource, growth)
    title = (
        f"Request {written(resource, amount)} of {resource} for {subject.name}, "
        f"which uses {format_amount(resource, use)}"
    )
    return edits.once(title, edit) if edit else ()


def memory_limit(subject: Subject, limit: int) -> Ladder:
    """In the usual sizes: 256Mi, 384Mi, 512Mi, 768Mi and so on."""
    sizes = (factor * MEBIBYTE << power for power in count() for factor in (16, 24))
    return tuple(
        Remedy(f"Raise the memory limit of {subject.name} to {written(MEMORY, size)}", (edit,))
        for size in islice((each for each in sizes if each > limit), _LIMIT_DOSES)
        if (edit := _changed_by(subject, "limits", MEMORY, size - limit))
    )
