"""What all the packings of one moment have in common, worked out once."""

from collections.abc import Sequence

from scheduler_core.cluster.arrays import Mask
from scheduler_core.cluster.pods import PodShape
from scheduler_core.objects.affinity import TopologySpreadConstraint
from scheduler_core.objects.taints import untolerated
from scheduler_core.provisioner.cloud import Cloud
from scheduler_core.provisioner.needs import Needs, alternatives, needs_of
from scheduler_core.provisioner.sources import Source, narrowed_by
from scheduler_core.scheduler.cycle import Cycle
from scheduler_core.scheduler.plugins.node_affinity import NotEnforced

# A packing judges these itself, as it must count the pods that it has moved.
_OWN_PLUGINS = {
    "NodeResourcesFit",
    "PodTopologySpread",
    "InterPodAffinity",
    "NodePorts",
    "VolumeRestrictions",
}


class Survey:
    def __init__(
        self,
        cloud: Cloud,
        cycle: Cycle,
        sources: Sequence[Source],
        faults: Sequence[str] = (),
        *,
        is_karpenter: bool,
    ) -> None:
        """`faults` tell of the pools that can launch nothing at all.

        Cluster Autoscaler asks the scheduler's own filters, so it overlooks preferences, and the
        zones and nodes that are yet to be.
        """
        self.cloud, self.cluster, self._cycle = cloud, cloud.cluster, cycle
        self.sources, self.faults, self.is_karpenter = sources, faults, is_karpenter
        self.leaving = {node.name for node in self.cluster.nodes if node.leaving}
        self._needs: dict[PodShape, list[Needs]] = {}
        self._suitable: dict[Needs, Mask] = {}

    def hindrance(self, shape: PodShape) -> str | None:
        """What no node can cure."""
        if (name := shape.spec.scheduler_name) not in self._cycle.profiles:
            return f"no scheduler is named {name}"
        refusal = self._cycle.plan(shape).refusal
        return refusal and f"no new node would help: {refusal.detail}"

    def needs(self, shape: PodShape) -> list[Needs]:
        if shape not in self._needs:
            found = needs_of(self.cluster, shape, with_preferences=self.is_karpenter)
            self._needs[shape] = list(found)
        return self._needs[shape]

    def suitable(self, needs: Needs) -> Mask:
        """The nodes that exist and would do, but for their room and their pods."""
        if (mask := self._suitable.get(needs)) is None:
            masks = self.cluster.masks
            mask = masks.tolerated(needs.shape.spec.tolerations, needs.effects).copy()
            for check in self._cycle.plan(needs.shape).checks:
                # An autoscaler does not know what the scheduler's configuration adds.
                if check.plugin not in _OWN_PLUGINS and not isinstance(check, NotEnforced):
                    mask &= ~check.failing()
            for requirement in needs.preferred:
                mask &= masks.meeting(requirement)
            self._suitable[needs] = mask
        return mask

    def eligible(self, shape: PodShape, constraint: TopologySpreadConstraint) -> Mask | None:
        """The nodes whose pods the constraint counts; None for all."""
        masks = self.cluster.masks
        mask = masks.everywhere
        if constraint.node_affinity_policy == "Honor":
            mask = mask & masks.selected_by(shape.spec)
        if constraint.node_taints_policy == "Honor":
            mask = mask & masks.tolerated(shape.spec.tolerations)
        return None if mask.all() else mask

    def launchable(
        self, shape: PodShape, key: str, *, by_affinity: bool = True, by_taints: bool = True
    ) -> set[str]:
        """The values of that label that a new node for the pod can have."""
        ways = alternatives(shape.spec) if by_affinity else [()]
        domains: set[str] = set()
        for source in self.sources:
            is_barred = by_taints and untolerated(source.taints, shape.spec.tolerations)
            if not is_barred and (stocked := source.options.among(source.in_stock)):
                for left in filter(None, (narrowed_by(stocked, each) for each in ways)):
                    domains.update(left.values(key))
        return domains
