"""RemovePodsViolatingNodeAffinity: evicts pods whose node no longer suits them, or not best."""

from scheduler_core.cluster.pods import PodState
from scheduler_core.descheduler.turn import Turn
from scheduler_core.objects.affinity import REQUIRED
from scheduler_core.objects.descheduler_policy import ViolatingNodeAffinityArgs

NOTHING_FOUND = "every pod's node meets its node affinity"


def run(turn: Turn, args: ViolatingNodeAffinityArgs) -> None:
    for kind in args.node_affinity_type:
        for pod in turn.pods(args):
            if reason := (_broken if kind == REQUIRED else _outdone)(turn, pod):
                if turn.fit.on_any(pod, turn.node_mask):
                    turn.evict(pod, reason)
                else:
                    turn.spare(pod, "no node both meets its affinity and has room")


def _broken(turn: Turn, pod: PodState) -> str | None:
    spec, slot = pod.shape.spec, turn.cluster.nodes.slots[pod.node or ""]
    if spec.affinity.node_affinity.required and not turn.cluster.masks.selected_by(spec)[slot]:
        return f"{pod.node} no longer meets its required node affinity"
    return None


def _outdone(turn: Turn, pod: PodState) -> str | None:
    if not (terms := pod.shape.spec.affinity.node_affinity.preferred):
        return None
    weights = turn.cluster.masks.preference(terms)
    own, best = weights[turn.cluster.nodes.slots[pod.node or ""]], weights[turn.node_mask].max()
    if own < best:
        return f"its preferences weigh {own:.0f} on {pod.node}, and {best:.0f} on another node"
    return None
