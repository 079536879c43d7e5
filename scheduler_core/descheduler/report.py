"""What a pass did, and why it did no more."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scheduler_core.cluster.pods import PodState
from scheduler_core.scheduler.wording import listed


class Eviction(NamedTuple):
    pod: PodState
    plugin: str
    reason: str
    topology_key: str | None
    """What the pod was meant to leave; None if coming back is no failure."""


@dataclass
class PassReport:
    evictions: list[Eviction] = field(default_factory=list)
    spared: dict[tuple[PodState, str], str] = field(default_factory=dict)
    """By pod and plugin, why a pod that the plugin would take or count was left alone."""
    notes: list[tuple[str | None, str]] = field(default_factory=list)

    def why_no_more(self) -> list[str]:
        """The notes, then the spared pods grouped by their reason."""
        names: dict[tuple[str, str], list[str]] = defaultdict(list)
        for (pod, plugin), reason in self.spared.items():
            names[plugin, reason].append(pod.name)
        return [
            *(f"{plugin}: {note}" if plugin else note for plugin, note in self.notes),
            *(f"{plugin} spares {listed(pods)}: {why}" for (plugin, why), pods in names.items()),
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "evictions": [
                {"pod": pod.key, "node": pod.node, "plugin": plugin, "reason": reason}
                for pod, plugin, reason, _ in self.evictions
            ],
            "spared": [
                {"pod": pod.key, "node": pod.node, "plugin": plugin, "reason": reason}
                for (pod, plugin), reason in self.spared.items()
            ],
            "notes": [{"plugin": plugin, "message": note} for plugin, note in self.notes],
        }
