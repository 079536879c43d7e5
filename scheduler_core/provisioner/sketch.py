"""A node that is planned or booting, and whether one more pod can go on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scheduler_core.cluster import chance
from scheduler_core.cluster.nodes import NodeState
from scheduler_core.cluster.pods import PodState
from scheduler_core.objects.base import FrozenMap
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.selectors import Requirement
from scheduler_core.objects.taints import Taint, untolerated
from scheduler_core.provisioner.cloud import Launch
from scheduler_core.provisioner.needs import Needs, real_requests
from scheduler_core.provisioner.offerings import Menu, Offering, Options
from scheduler_core.provisioner.sources import Source
from scheduler_core.provisioner.topology import Rule


class TooLarge(NamedTuple):
    requests: Mapping[str, int]


class OverLimit(NamedTuple):
    resource: str


class PortTaken:
    pass


class OutOfStock:
    pass


class Misfit(NamedTuple):
    obstacle: Taint | Requirement | Rule | TooLarge | OverLimit | PortTaken | OutOfStock
    options: Options
    """As they were before it."""

    @property
    def is_final(self) -> bool:
        return not isinstance(self.obstacle, Rule) or self.obstacle.only_tightens


class Sketch:
    def __init__(self, source: Source, name: str, luck: int, headroom: dict[str, int]) -> None:
        """`headroom` is shared with the source's other sketches."""
        self.source, self.name, self._luck, self._headroom = source, name, luck, headroom
        own_name = Requirement(key=HOSTNAME, operator="In", values=(name,))
        self.options = source.options._replace(free={**source.options.free, HOSTNAME: (own_name,)})
        self.pods: list[PodState] = []
        self.launch: Launch | None = None
        self._requests = Counter[str]()
        self._charged: Mapping[str, int] = {}

    @classmethod
    def booting(cls, launch: Launch) -> "Sketch":
        node = launch.node
        options = Options(Menu([Offering(node.labels, launch.room, {})]), 1, {})
        sketch = cls(Source(node.name, node.name, options, node.taints, 1), node.name, 0, {})
        sketch.launch = launch
        return sketch

    def fitted(self, needs: Needs, rules: Sequence[Rule]) -> Options | Misfit:
        """What would be left of its options with that pod too."""
        source, shape, options = self.source, needs.shape, self.options
        if taints := untolerated(source.taints, shape.spec.tolerations, needs.effects):
            return Misfit(taints[0], options)
        for requirement in (*needs.required, *needs.volumes, *needs.preferred):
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
        for resource, spare in self._headroom.items():
            most = spare + self._charged.get(resource, 0)
            if not (left := options.among(options.menu.no_larger_than(resource, most))):
                return Misfit(OverLimit(resource), options)
            options = left
        for rule in rules:
            values = options.values(rule.key)
            if not (admitted := list(filter(rule.admits, values))) and (values or rule.needs_label):
                return Misfit(rule, options)
            if len(admitted) < len(values):
                options = options.limited_to(rule.key, admitted)
        return options

    def add(self, pod: PodState, options: Options, rules: Sequence[Rule] = ()) -> None:
        self.pods.append(pod)
        self._requests.update(real_requests(pod.shape))
        self.options = options
        for rule in rules:
            self.settle(rule.key, rule)
        if self._headroom:
            capacity = self.options.best.capacity
            for resource in self._headroom:
                growth = capacity.get(resource, 0) - self._charged.get(resource, 0)
                self._headroom[resource] -= growth
            self._charged = capacity

    def settle(self, key: str, rule: Rule | None = None) -> str | None:
        """Choose the node's value of that label for good; None if it will have none."""
        values, crowding = self.options.values(key), self.source.crowding
        if len(values) < 2:
            return values[0] if values else None

        def rank(value: str) -> tuple[float, ...]:
            return (
                rule.rank(value) if rule else 0,
                self.options.limited_to(key, [value]).best.price,
                crowding[value] if crowding is not None else 0,
                chance.draw(self._luck, value),
            )

        chosen = min(values, key=rank)
        self.options = self.options.limited_to(key, [chosen])
        if crowding is not None and key == ZONE:
            crowding[chosen] += 1
        return chosen

    def as_launch(self, name: str) -> Launch:
        self.settle(ZONE)
        own = {key: self.settle(key) or "" for key in self.options.free}
        offering = self.options.best
        node = NodeState(
            name=name,
            labels=FrozenMap({HOSTNAME: name, **offering.labels, **own} | {HOSTNAME: name}),
            taints=self.source.taints,
            cordoned=False,
            allocatable=dict(offering.room),
            images=(),
            pressures=(),
            condition="True",
            reporting=True,
        )
        taken = self.source.overhead_of(self.options)
        room = {resource: amount - taken[resource] for resource, amount in offering.room.items()}
        return Launch(node, room, self.pods)
