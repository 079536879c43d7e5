"""The filter and score plugins, in the order of the default profile."""

from scheduler_core.scheduler.framework import Plugin
from scheduler_core.scheduler.plugins.balanced_allocation import NodeResourcesBalancedAllocation
from scheduler_core.scheduler.plugins.image_locality import ImageLocality
from scheduler_core.scheduler.plugins.inter_pod_affinity import InterPodAffinity
from scheduler_core.scheduler.plugins.node_affinity import NodeAffinity
from scheduler_core.scheduler.plugins.node_ports import NodePorts
from scheduler_core.scheduler.plugins.node_resources_fit import NodeResourcesFit
from scheduler_core.scheduler.plugins.node_unschedulable import NodeUnschedulable
from scheduler_core.scheduler.plugins.node_volume_limits import NodeVolumeLimits
from scheduler_core.scheduler.plugins.pod_topology_spread import PodTopologySpread
from scheduler_core.scheduler.plugins.taint_toleration import TaintToleration
from scheduler_core.scheduler.plugins.volume_binding import VolumeBinding
from scheduler_core.scheduler.plugins.volume_restrictions import VolumeRestrictions
from scheduler_core.scheduler.plugins.volume_zone import VolumeZone

# NodeName has no file: a pod that names its node is bound already, and never reaches a scheduler.
PLUGINS: tuple[type[Plugin], ...] = (
    NodeUnschedulable,
    TaintToleration,
    NodeAffinity,
    NodePorts,
    NodeResourcesFit,
    VolumeRestrictions,
    NodeVolumeLimits,
    VolumeBinding,
    VolumeZone,
    PodTopologySpread,
    InterPodAffinity,
    NodeResourcesBalancedAllocation,
    ImageLocality,
)
