"""What a pod asks of a node that does not exist yet.

Karpenter takes a pod's preferences for requirements, and gives them up one at a time only when
the pod can go nowhere. So a pod has a list of needs, from the strictest to the bare minimum.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from scheduler_core.cluster.pods import PodShape
from scheduler_core.cluster.requests import SCORED
from scheduler_core.cluster.state import Cluster
from scheduler_core.cluster.storage import allowed_nodes
from scheduler_core.objects.affinity import (
    PodAffinity,
    PodAffinityTerm,
    TopologySpreadConstraint,
)
from scheduler_core.objects.labels import BETA_ZONE, HOSTNAME, ZONE
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.selectors import NodeSelector, NodeSelectorTerm, Requirement
from scheduler_core.objects.storage import NO_PROVISIONER, PersistentVolume
from scheduler_core.objects.taints import BLOCKING, Effect

Requirements = tuple[Requirement, ...]

_NO_NEW_NODE = Requirement(key=HOSTNAME, operator="DoesNotExist")


@dataclass(frozen=True, eq=False)
class Needs:
    shape: PodShape
    required: Requirements
    """Its nodeSelector, and one term of its node affinity."""
    volumes: Requirements
    preferred: Requirements
    near: tuple[PodAffinityTerm, ...]
    apart: tuple[PodAffinityTerm, ...]
    spread: tuple[TopologySpreadConstraint, ...]
    effects: tuple[Effect, ...]
    """Of the taints that keep it off."""


def real_requests(shape: PodShape) -> dict[str, int]:
    return {name: amount for name, amount in shape.requests.items() if name not in SCORED.values()}


def _of_term(term: NodeSelectorTerm) -> Requirements:
    if not (term.match_expressions or term.match_fields):
        return (_NO_NEW_NODE,)
    return (*term.match_expressions, *(replace(each, key=HOSTNAME) for each in term.match_fields))


def alternatives(spec: PodSpec) -> list[Requirements]:
    """A node must meet one of them."""
    selected = tuple(
        Requirement(key=key, operator="In", values=(value,))
        for key, value in spec.node_selector.items()
    )
    required = spec.affinity.node_affinity.required
    terms = map(_of_term, required.node_selector_terms) if required else [()]
    return [selected + term for term in terms]


def _first_term(selector: NodeSelector | None) -> Requirements:
    return _of_term(selector.node_selector_terms[0]) if selector else ()


def _reach(volume: PersistentVolume) -> Iterator[Requirement]:
    yield from _first_term(volume.spec.node_affinity.required)
    labels = volume.metadata.labels
    if zones := labels.get(ZONE, labels.get(BETA_ZONE)):
        yield Requirement(key=ZONE, operator="In", values=tuple(zones.split("__")))


def _of_volumes(cluster: Cluster, shape: PodShape) -> Iterator[Requirement]:
    storage = cluster.storage
    for claim in storage.claims_of(shape):
        storage_class = storage.class_of(claim)
        if volume := storage.volume_of(claim):
            yield from _reach(volume)
        elif storage_class and storage_class.provisioner != NO_PROVISIONER:
            yield from _first_term(allowed_nodes(storage_class))
        elif candidates := storage.candidates(claim):
            yield from _reach(candidates[0])
        else:
            yield _NO_NEW_NODE


def _heaviest_first(rules: PodAffinity) -> list[PodAffinityTerm]:
    return [each.pod_affinity_term for each in sorted(rules.preferred, key=lambda t: -t.weight)]


def needs_of(cluster: Cluster, shape: PodShape, *, with_preferences: bool) -> Iterator[Needs]:
    spec, affinity = shape.spec, shape.spec.affinity
    volumes = tuple(_of_volumes(cluster, shape))
    hard = tuple(each for each in spec.topology_spread_constraints if each.is_hard)
    near, apart = (
        _heaviest_first(affinity.pod_affinity),
        _heaviest_first(affinity.pod_anti_affinity),
    )
    liked = sorted(affinity.node_affinity.preferred, key=lambda term: -term.weight)
    soft = [each for each in spec.topology_spread_constraints if not each.is_hard]
    deterring: list[Effect] = ["PreferNoSchedule"]
    wishes = (near, apart, liked, soft, deterring)
    if not with_preferences:
        for each in wishes:
            each.clear()
    while True:
        for required in alternatives(spec):
            yield Needs(
                shape,
                required,
                volumes,
                liked[0].preference.match_expressions if liked else (),
                (*affinity.pod_affinity.required, *near),
                (*affinity.pod_anti_affinity.required, *apart),
                (*hard, *soft),
                (*BLOCKING, *deterring),
            )
        if not (left := next((each for each in wishes if each), None)):
            return
        del left[0]
