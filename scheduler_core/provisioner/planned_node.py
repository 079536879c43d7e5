"""A node that is planned or booting, and whether one more pod can go on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from scheduler_core.cluster import chance
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodShape, PodState
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.selectors import Requirement
from scheduler_core.objects.taints import Taint, untolerated
from scheduler_core.provisioner.cloud import Launch
from scheduler_core.provisioner.needs import Needs, Requirements, real_requests
from scheduler_core.provisioner.offerings import Menu, Offering, Options
from scheduler_core.provisioner.sources import Source, TooFewValues, keys_with_values
from scheduler_core.provisioner.topology import Rule


class TooLarge(NamedTuple):
    requests: Mapping[str, int]


class OverLimit(NamedTuple):
    resource: str


class PortTaken:
    pass


class NoDevices:
    pass


class OutOfStock:
    pass


class Misfit(NamedTuple):
    obstacle: (
        Taint
        | Requirement
        | Rule
        | TooLarge
        | OverLimit
        | PortTaken
        | NoDevices
        | OutOfStock
        | TooFewValues
    )
    options: Options
    """As they were before it."""

    @property
    def is_final(self) -> bool:
        return not isinstance(self.obstacle, Rule) or self.obstacle.only_tightens


class KnownLabels(NamedTuple):
    """What Karpenter knows of a planned node's labels at one moment."""

    options: Options
    listed_keys: frozenset[str]

    def values(self, key: str) -> list[str]:
        """It knows none until some rule has listed them, even if the cloud has only one zone."""
        return self.options.values(key) if key in self.listed_keys else []


class PlannedNode:
    def __init__(self, source: Source, name: str, tie_break: int, headroom: dict[str, int]) -> None:
        """`headroom` is shared with the source's other planned nodes."""
        self.source, self.name, self._tie_break, self._headroom = source, name, tie_break, headroom
        own_name = Requirement(key=HOSTNAME, operator="In", values=(name,))
        self.options = source.options._replace(free={**source.options.free, HOSTNAME: (own_name,)})
        self.pods: list[PodState] = []
        self.launch: Launch | None = None
        self._requests = Counter[str]()
        self._listed_keys = source.listed_keys | {HOSTNAME}

    @classmethod
    def booting(cls, launch: Launch) -> "PlannedNode":
        node = launch.node
        options = Options(Menu([Offering(node.labels, launch.room, {})]), 1, {})
        source = Source(
            node.name, node.name, options, launch.lasting_taints, 1, ports_taken=launch.ports
        )
        planned_node = cls(source, node.name, 0, {})
        planned_node.launch, planned_node._listed_keys = launch, frozenset(node.labels)
        return planned_node

    @property
    def known_labels(self) -> KnownLabels:
        return KnownLabels(self.options, self._listed_keys)

    def fitted(self, needs: Needs, rules: Sequence[Rule]) -> Options | Misfit:
        """What would be left of its options with that pod too."""
        if taints := untolerated(self.source.taints, needs.shape.spec.tolerations, needs.effects):
            return Misfit(taints[0], self.options)
        if needs.has_claims:
            shapes = [*(pod.shape for pod in self.pods), needs.shape]
            if not (self.source.has_devices_for and self.source.has_devices_for(shapes)):
                return Misfit(NoDevices(), self.options)
        for volumes in needs.volumes:
            fit = self._fitted(needs.shape, (*needs.required, *volumes, *needs.preferred), rules)
            if not isinstance(fit, Misfit):
                break
        return fit

    def _fitted(
        self, shape: PodShape, requirements: Requirements, rules: Sequence[Rule]
    ) -> Options | Misfit:
        source, options = self.source, self.options
        for requirement in requirements:
            if not (left := options.narrowed(requirement)):
                return Misfit(requirement, options)
            options = left
        requests = self._requests + Counter(real_requests(shape))
        if not (left := options.among(source.holding(requests))):
            return Misfit(TooLarge(requests), options)
        if shape.host_ports and not (left := left.among(source.with_ports_free(shape))):
            return Misfit(PortTaken(), options)
        if not (options_in_stock := left.among(source.in_stock)):
            return Misfit(OutOfStock(), left)
        options = options_in_stock
        for resource, spare in () if self.pods else self._headroom.items():
            if not (left := options.among(options.menu.no_larger_than(resource, spare))):
                return Misfit(OverLimit(resource), options)
            options = left
        for rule in rules:
            values = options.values(rule.key)
            if not (admitted := list(filter(rule.admits, values))) and (values or rule.needs_label):
                return Misfit(rule, options)
            if len(admitted) < len(values):
                options = options.limited_to(rule.key, admitted)
        too_few = source.too_few_values(options)
        return Misfit(too_few, options) if too_few else options

    def add(self, pod: PodState) -> None:
        self.pods.append(pod)
        self._requests.update(real_requests(pod.shape))

    def narrow(self, options: Options, needs: Needs, rules: Sequence[Rule]) -> None:
        """To what `fitted` has left. Call it before `add`."""
        self.options = options
        stated = chain(needs.required, needs.preferred, *needs.volumes)
        self._listed_keys |= keys_with_values(stated) | {rule.key for rule in rules}
        for rule in rules:
            if rule.picks_one:
                self.settle(rule.key, rule)
        # The cloud may launch any type that is left, so the limits are charged for the largest.
        for resource in () if self.pods else self._headroom:
            self._headroom[resource] -= options.menu.largest(resource, self.options.offered)

    def settle(self, key: str, rule: Rule | None = None) -> str | None:
        """Choose the node's value of that label for good; None if it will have none."""
        values, zone_sizes = self.options.values(key), self.source.zone_sizes
        if len(values) < 2:
            return values[0] if values else None

        def rank(value: str) -> tuple[float, ...]:
            return (
                rule.rank(value) if rule else 0,
                self.options.limited_to(key, [value]).best.price,
                zone_sizes[value] if zone_sizes is not None else 0,
                chance.draw(self._tie_break, value),
            )

        chosen = min(values, key=rank)
        self.options = self.options.limited_to(key, [chosen])
        if zone_sizes is not None and key == ZONE:
            zone_sizes[chosen] += 1
        return chosen

    def as_launch(self, name: str) -> Launch:
        self.settle(ZONE)
        own = {key: self.settle(key) or "" for key in self.options.free}
        offering, rules = self.options.best, self.source.rules
        node = NodeState(
            name=name,
            labels=FrozenMap({HOSTNAME: name, **offering.labels, **own} | {HOSTNAME: name}),
            taints=(*self.source.taints, *self.source.startup_taints),
            cordoned=False,
            allocatable=FrozenMap(offering.room),
            images=FrozenMap(),
            pressures=(),
            condition="True",
            reporting=True,
            annotations=rules.template.annotations if rules else FrozenMap(),
        )
        _, taken, ports = self.source.overhead_of(self.options)
        room = {resource: amount - taken[resource] for resource, amount in offering.room.items()}
        return Launch(node, room, self.pods, self.source.taints, ports)
