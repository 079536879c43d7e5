"""Why no pool or node group launches a node for a Pending pod, and the edits that would."""

from collections.abc import Iterator
from typing import NamedTuple

from scheduler_core.analysis.whatif import edits, remedies
from scheduler_core.analysis.whatif.findings import Ladder, Remedy
from scheduler_core.analysis.whatif.resizing import written
from scheduler_core.analysis.whatif.study import Study
from scheduler_core.analysis.whatif.subjects import Subject
from scheduler_core.objects.base import Origin
from scheduler_core.objects.labels import AWS_INSTANCE, INSTANCE_TYPE, ZONE
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.node_pools import NodePool, Pool
from scheduler_core.objects.quantities import CPU, MEMORY, in_scheduler_units
from scheduler_core.objects.selectors import Requirement
from scheduler_core.objects.taints import Taint, untolerated
from scheduler_core.provisioner.sketch import Misfit, OutOfStock, OverLimit, TooLarge
from scheduler_core.provisioner.sources import Source

_MOST_SOURCES = 3
_QUARTERS = (5, 6, 8, 12, 16, 32, 64, 400)


class Shortage(NamedTuple):
    origin: Origin | None
    """Of a limit that is all that stands in the way."""
    ladders: list[Ladder]


class WrittenPool(NamedTuple):
    pool: Pool
    origin: Origin

    @property
    def requirements(self) -> dict[Origin, str]:
        """The key of each, by where it is written."""
        if isinstance(pool := self.pool, NodePool):
            home, rules = (
                self.origin.below("spec", "template"),
                pool.spec.template.spec.requirements,
            )
        else:
            home, rules = self.origin, pool.spec.requirements
        return {home.below("spec", "requirements", n): each.key for n, each in enumerate(rules)}

    def limit(self, resource: str) -> Origin:
        nested = () if isinstance(self.pool, NodePool) else ("resources",)
        return self.origin.below("spec", "limits", *nested, resource)

    def unbound(self, *keys: str) -> Iterator[Ladder]:
        """Drops each requirement whose key starts with one of them."""
        for origin, key in self.requirements.items():
            if key.startswith(keys):
                title = f"Let the pool {self.pool.name} choose any {key.rpartition('/')[2]}"
                yield edits.once(title, edits.drop(origin))


def written_pool(study: Study, ref: Ref | None) -> WrittenPool | None:
    entry = study.written.get(ref) if ref else None
    if entry and entry.origin and isinstance(entry.object, Pool):
        return WrittenPool(entry.object, entry.origin)
    return None


def shortage(study: Study, subject: Subject) -> Shortage:
    origin, ladders = None, list[Ladder]()
    misfits = subject.plane.capacity.misfits(subject.pending[-1])
    misfits.sort(key=lambda each: not isinstance(each[1].obstacle, OverLimit))
    for source, misfit in misfits[:_MOST_SOURCES]:
        if isinstance(misfit.obstacle, Taint):
            taints = untolerated(source.taints, subject.spec.tolerations)
            ladders.append(remedies.tolerating(subject, taints))
            continue
        pool = written_pool(study, source.pool)
        limit, more = _of_pool(pool, misfit) if pool else _of_group(study, subject, source, misfit)
        origin, ladders = origin or limit, ladders + more
    return Shortage(origin, ladders)


def _of_pool(written_as: WrittenPool, misfit: Misfit) -> Shortage:
    match misfit.obstacle:
        case OverLimit(resource=resource):
            field = written_as.limit(resource)
            return Shortage(field, [_higher_limit(written_as.pool, resource, field)])
        case TooLarge():
            return Shortage(None, [*written_as.unbound(INSTANCE_TYPE, AWS_INSTANCE)])
        case OutOfStock():
            return Shortage(None, [*written_as.unbound(ZONE)])
        case Requirement(key=key):
            return Shortage(None, [*written_as.unbound(key)])
    return Shortage(None, [])


def _higher_limit(pool: Pool, resource: str, field: Origin) -> Ladder:
    unit = {CPU: 1000, MEMORY: 2**30}.get(resource, 1)
    units = max(in_scheduler_units(pool.rules().limits)[resource] // unit, 1)
    sizes = dict.fromkeys(-(-units * each // 4) for each in _QUARTERS)
    amounts = (written(MEMORY, size * unit) if resource == MEMORY else size for size in sizes)
    return tuple(
        Remedy(
            f"Raise the {resource} limit of the pool {pool.name} to {amount}",
            (edits.put(field, amount),),
        )
        for amount in amounts
    )


def _of_group(study: Study, subject: Subject, source: Source, misfit: Misfit) -> Shortage:
    settings, home = study.scenario.settings, study.scenario.settings_origin
    for index, group in enumerate(settings.node_groups):
        if home and group.name == source.name and isinstance(misfit.obstacle, OverLimit):
            field, most = home.below("spec", "nodeGroups", index, "maxSize"), group.bounds[1]
            ladder = tuple(
                Remedy(f"Raise the maxSize of {group.name} to {size}", (edits.put(field, size),))
                for size in range(most + 1, 2 * most + len(subject.pending) + 1)
            )
            return Shortage(field, [ladder])
    return Shortage(None, [])
