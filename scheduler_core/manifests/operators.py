"""Does at load time what operators do first: it joins their objects, and adds what they make.

In a dump, an operator has already made its StatefulSets. Those are left out, and their pods are
given to the custom object, so that nothing runs twice.
"""

from collections.abc import Sequence
from dataclasses import replace

from scheduler_core.manifests.problems import Note
from scheduler_core.objects.kinds import KINDS, is_of_group
from scheduler_core.objects.meta import ApiObject, OwnerReference, Ref
from scheduler_core.objects.operators.argo_rollouts import RolloutDeployment
from scheduler_core.objects.operators.parts import PodSet
from scheduler_core.objects.steps import Apply, Entry, Step
from scheduler_core.objects.unchecked import Unchecked
from scheduler_core.objects.workloads import Workload


class Operators:
    """Call `entries` with the objects of the start, and then `step` with each step in order."""

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.unchecked: list[Unchecked] = []
        self._written: dict[Ref, ApiObject] = {}
        self._owners: dict[Ref, Ref] = {}
        """By the name that a dump has for a workload, the name that it runs under."""

    def entries(self, entries: Sequence[Entry]) -> list[Entry]:
        found = {entry.object.ref: entry for entry in entries}
        self._written |= {ref: each for ref, (each, _) in found.items()}
        for each, origin in entries:
            for needed in (new for new in each.assumed() if new.ref not in self._written):
                self._written[needed.ref], found[needed.ref] = needed, Entry(needed)
                message = f"{needed.ref.short} is not here; it is assumed, with default settings"
                self.notes.append(Note(origin, message))
        for ref in [ref for ref, entry in found.items() if entry.object.is_custom]:
            self._link(found, ref)
        for each, _ in list(found.values()):
            if isinstance(each, Workload) and (made := each.expand())[0] is not each:
                self._name(made[0], each.ref)
                found |= {new.ref: Entry(new) for new in made[1:] if new.ref not in found}
        for ref, (each, _) in found.items():
            if isinstance(each, PodSet):
                self._name(each, ref)
        return [
            Entry(self._with_owners(each), origin)
            for ref, (each, origin) in found.items()
            if self._owners.get(ref, ref) == ref
        ]

    def step(self, step: Step) -> Step:
        action = step.action
        if isinstance(action, Apply):
            return replace(step, action=Apply(entries=tuple(self.entries(action.entries))))
        if owner := self._owners.get(getattr(action, "workload", None)):  # type: ignore[arg-type]
            return replace(step, action=replace(action, workload=owner))  # type: ignore[call-arg]
        return step

    def _link(self, found: dict[Ref, Entry], ref: Ref) -> None:
        custom = found[ref].object
        try:
            linked = custom.linked(self._written)
        except LookupError as error:
            self.unchecked.append(Unchecked(ref, str(error)))
            linked = ()
        if all(each.ref != ref for each in linked):
            del found[ref]
        for each in linked:
            earlier = found.get(each.ref)
            if (
                each.ref != ref and each.is_custom
            ):  # it was changed as written, so it is linked anew
                self._written[each.ref] = each
                each = each.linked(self._written)[0]
            found[each.ref] = Entry(each, earlier.origin if earlier else None)

    def _name(self, made: ApiObject, owner: Ref) -> None:
        if not isinstance(made, RolloutDeployment):  # its ReplicaSets name the Rollout itself
            kind = made.owner_kind if isinstance(made, PodSet) else made.ref.kind
            self._owners[made.ref._replace(kind=kind)] = owner

    def _with_owners(self, each: ApiObject) -> ApiObject:
        if not (written := each.metadata.owner_references):
            return each
        owners = tuple(self._owner(each.namespace, owner) for owner in written)
        if owners == written:
            return each
        return replace(each, metadata=replace(each.metadata, owner_references=owners))

    def _owner(self, namespace: str, owner: OwnerReference) -> OwnerReference:
        ref, kind = Ref(owner.kind, namespace, owner.name), KINDS.get(owner.kind)
        group = owner.api_version.rpartition("/")[0]
        # Another project's StatefulSet acts like the built-in one, but its Cluster can be anything.
        if kind and not is_of_group(kind, group) and (kind.is_custom or ref in self._written):
            return replace(owner, kind=f"{owner.kind}.{group}")
        if (known := self._owners.get(ref, ref)) != ref:
            return OwnerReference(kind=known.kind, name=known.name, controller=owner.controller)
        return owner
