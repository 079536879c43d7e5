"""Works out where some pods would go: on nodes that exist, that are booting, or that are new.

It changes nothing, and so serves launching, consolidation and the Why panel alike. Pods go largest
first, and each takes the first place that it fits.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from scheduler_core.cluster.arrays import Floats, Mask
from scheduler_core.cluster.label_index import Scope
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import ANY_ADDRESS, PodShape, PodState, scope_of
from scheduler_core.cluster.tallies import Tally
from scheduler_core.objects.affinity import TopologySpreadConstraint
from scheduler_core.objects.labels import HOSTNAME
from scheduler_core.objects.quantities import CPU, MEMORY
from scheduler_core.provisioner.needs import Needs, real_requests
from scheduler_core.provisioner.objections import objection
from scheduler_core.provisioner.sketch import Misfit, Sketch
from scheduler_core.provisioner.sources import Source
from scheduler_core.provisioner.survey import Survey
from scheduler_core.provisioner.topology import Apart, Census, Near, Rule, Spread

Place = NodeState | Sketch


class Refusal(NamedTuple):
    """Why a pod can go nowhere: a line for each source, or one for them all."""

    reasons: tuple[str, ...]
    misfits: tuple[tuple[Source, Misfit], ...] = ()


@dataclass(eq=False)
class _Search:
    """What is left to try for one set of needs."""

    rules: list[Rule]
    nodes: Mask | None
    sketches: list[Sketch] = field(default_factory=list)
    sketches_seen: int = 0


def _size(pod: PodState) -> tuple[int, ...]:
    requests = pod.shape.requests
    return -requests.get(CPU, 0), -requests.get(MEMORY, 0), pod.shape.number


class Packing:
    def __init__(self, survey: Survey, without: Iterable[NodeState] = ()) -> None:
        """`without` are taken to be gone, as are the nodes that are leaving."""
        self._survey, self._cluster = survey, survey.cluster
        names = [node.name for node in without]
        self._gone = survey.leaving.union(names)
        self._present = ~self._cluster.masks.named(*self._gone)
        self.places: dict[PodState, Place] = {}
        self.refusals: dict[PodState, Refusal] = {}
        self.booting = [Sketch.booting(each) for each in survey.cloud.booting.values()]
        self.new: list[Sketch] = []
        self._headrooms = {source: source.headroom_without(names) for source in survey.sources}
        self._free: dict[str, Floats] = {}
        self._searches: dict[Needs, _Search] = {}
        self._censuses: dict[Tally, list[Census]] = defaultdict(list)
        self._places_of: dict[PodShape, list[Place]] = defaultdict(list)

    def pack(self, pods: Collection[PodState]) -> "Packing":
        wanted = set(pods)
        for sketch in self.booting:
            for pod in sketch.launch.pods if sketch.launch else ():
                if pod in wanted and pod not in self.places:
                    sketch.add(pod, sketch.options)
                    self._record(pod, sketch)
        waiting = sorted((pod for pod in pods if pod not in self.places), key=_size)
        while waiting:
            placed, self.refusals = len(self.places), {}
            refused: dict[PodShape, Refusal] = {}
            for pod in waiting:
                if refusal := refused.get(pod.shape) or self._place(pod):
                    self.refusals[pod] = refused[pod.shape] = refusal
            # A pod may have been waiting for one that it must be near.
            waiting = list(self.refusals) if len(self.places) > placed else []
        return self

    def _place(self, pod: PodState) -> Refusal | None:
        if hindrance := self._survey.hindrance(pod.shape):
            return Refusal((hindrance,))
        misfits: list[Misfit] = []
        for needs in (attempts := self._survey.needs(pod.shape)):
            search = self._search(needs)
            for rule in search.rules:
                rule.refresh()
            misfits = []
            if place := (
                self._on_node(needs, search)
                or self._on_sketch(pod, needs, search)
                or self._on_new(pod, needs, search.rules, misfits)
            ):
                self._record(pod, place)
                return None
        found = tuple(zip(self._survey.sources, misfits, strict=True))
        reasons = (f"{s.title}: {objection(s, attempts[-1], misfit)}" for s, misfit in found)
        return Refusal((*reasons, *self._survey.faults), found)

    def _search(self, needs: Needs) -> _Search:
        if (search := self._searches.get(needs)) is None:
            nodes = self._survey.suitable(needs) & self._present
            search = self._searches[needs] = _Search(list(self._rules(needs)), nodes)
        return search

    def _free_of(self, resource: str) -> Floats:
        if resource not in self._free:
            nodes = self._cluster.nodes
            self._free[resource] = nodes.allocatable(resource) - nodes.requested(resource)
        return self._free[resource]

    def _on_node(self, needs: Needs, search: _Search) -> NodeState | None:
        if (suitable := search.nodes) is None:
            return None
        requests = real_requests(needs.shape)
        for resource, amount in requests.items():
            suitable &= self._free_of(resource) >= amount
        slots = suitable.nonzero()[0]
        for slot in slots:
            node = self._cluster.nodes.in_order[slot]
            if broken := next((rule for rule in search.rules if _breaks(node, rule)), None):
                suitable[slot] = not broken.only_tightens
                continue
            for resource, amount in requests.items():
                self._free[resource][slot] -= amount
            return node
        if not len(slots):
            search.nodes = None
        return None

    def _on_sketch(self, pod: PodState, needs: Needs, search: _Search) -> Sketch | None:
        if search.sketches_seen < len(self.booting) + len(self.new):
            everything = [*self.booting, *self.new]
            search.sketches += everything[search.sketches_seen :]
            search.sketches_seen = len(everything)
        search.sketches.sort(key=lambda sketch: (not sketch.launch, len(sketch.pods)))
        for sketch in list(search.sketches):
            fit = sketch.fitted(needs, search.rules)
            if not isinstance(fit, Misfit):
                sketch.add(pod, fit, search.rules)
                return sketch
            if fit.is_final:
                search.sketches.remove(sketch)
        return None

    def _on_new(
        self, pod: PodState, needs: Needs, rules: Sequence[Rule], misfits: list[Misfit]
    ) -> Sketch | None:
        for source in self._survey.sources:
            sketch = Sketch(
                source, f"new node {len(self.new) + 1}", pod.luck, self._headrooms[source]
            )
            fit = sketch.fitted(needs, rules)
            if not isinstance(fit, Misfit):
                sketch.add(pod, fit, rules)
                self.new.append(sketch)
                return sketch
            misfits.append(fit)
        return None

    def _record(self, pod: PodState, place: Place) -> None:
        self.places[pod] = place
        self._places_of[pod.shape].append(place)
        for tally in pod.shape.tallies:
            for census in self._censuses.get(tally, ()):
                self._count(census, place)

    def _count(self, census: Census, place: Place) -> None:
        if isinstance(place, Sketch):
            value = place.settle(census.key)
        elif census.eligible is None or census.eligible[self._cluster.nodes.slots[place.name]]:
            value = place.labels.get(census.key)
        else:
            return
        if value is not None:
            census.counts[value] += 1

    def _census(self, tally: Tally, key: str, eligible: Mask | None = None) -> Census:
        for census in self._censuses[tally]:
            if census.key == key and census.eligible is eligible:
                return census
        census, nodes = Census(key, eligible), self._cluster.nodes.by_name
        self._censuses[tally].append(census)
        for pod in tally.pods():
            if pod.node in nodes and pod.node not in self._gone and not pod.is_terminating:
                self._count(census, nodes[pod.node])
        for shape in tally.shapes:
            for place in self._places_of.get(shape, ()):
                self._count(census, place)
        return census

    def _rules(self, needs: Needs) -> Iterator[Rule]:
        shape, tallies = needs.shape, self._cluster.tallies
        for port in shape.host_ports:
            for address in [None] if port.address == ANY_ADDRESS else [port.address, ANY_ADDRESS]:
                held = tallies.marked(port._replace(address=address))
                yield Apart(self._census(held, HOSTNAME), "the pod's")
        for term in needs.apart:
            avoided = tallies.selecting(scope_of(term, shape.namespace))
            yield Apart(self._census(avoided, term.topology_key), "the pod's")
        for carried, carriers in shape.judged_by:
            if carried.bars:
                yield Apart(self._census(carriers, carried.topology_key), "other pods'")
        for term in needs.near:
            scope = scope_of(term, shape.namespace)
            census = self._census(tallies.selecting(scope), term.topology_key)
            yield Near(
                census, str(term.label_selector), may_be_first=tallies.in_scope(scope, shape)
            )
        for constraint in needs.spread:
            yield self._spread(needs, constraint)

    def _spread(self, needs: Needs, constraint: TopologySpreadConstraint) -> Spread:
        survey, shape, key = self._survey, needs.shape, constraint.topology_key
        scope = Scope(constraint.label_selector, (shape.namespace,))
        tally = self._cluster.tallies.selecting(scope, counts_terminating=False)
        eligible = survey.eligible(shape, constraint)
        domains: set[str] | None = None
        if key != HOSTNAME or not survey.is_karpenter:
            existing = self._cluster.nodes.domains(key)
            counted = self._present if eligible is None else self._present & eligible
            numbers = set(existing.of_node[counted & existing.labelled].tolist())
            domains = {existing.values[each] for each in numbers}
            if survey.is_karpenter:
                domains |= survey.launchable(
                    shape,
                    key,
                    by_affinity=constraint.node_affinity_policy == "Honor",
                    by_taints=constraint.node_taints_policy == "Honor",
                )
        itself = self._cluster.tallies.in_scope(scope, shape)
        return Spread(self._census(tally, key, eligible), constraint, domains, counts_itself=itself)


def _breaks(node: NodeState, rule: Rule) -> bool:
    value = node.labels.get(rule.key)
    return rule.needs_label if value is None else not rule.admits(value)
