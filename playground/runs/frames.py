"""Beats as the browser gets them. static/js/world.js reads this format."""

from typing import Any

from scheduler_core.analysis.story import Beat
from scheduler_core.cluster.events import Event, NodeEvent, PodEvent, Reason, WorkloadEvent
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.quantities import CPU, MEMORY, PODS
from scheduler_core.scheduler.explanation import Explanation

Json = dict[str, Any]


class Projector:
    """Numbers the pods, so that each is described only once."""

    def __init__(self) -> None:
        self._numbers: dict[Ref, int] = {}
        self._pods_seen = 0

    def frame(self, beat: Beat) -> Json:
        headline, text = beat.sentence
        frame: Json = {
            "time": beat.time,
            "topic": beat.topic,
            "headline": headline,
            "text": text,
            "first": beat.first_event,
            "events": [self._event(event) for event in beat.events],
        }
        if beat.events and beat.events[0].reason is Reason.STEP:
            frame["step"] = beat.events[0].message
        if beat.explanation:
            frame["verdicts"] = _verdicts(beat.explanation)
        return frame

    def _event(self, event: Event) -> Json:
        fields: Json = {"reason": event.reason, "message": event.message}
        if isinstance(event, PodEvent):
            return fields | self._pod(event)
        fields["object"] = str(event.subject)
        if isinstance(event, NodeEvent):
            fields["node"] = event.node.name
            fields["state"] = None if event.reason is Reason.NODE_REMOVED else _node_state(event)
        elif isinstance(event, WorkloadEvent):
            fields["desired"] = event.desired
        elif event.details:
            fields["details"] = event.details
        return fields

    def _pod(self, event: PodEvent) -> Json:
        fields: Json = {"cause": event.cause} if event.cause else {}
        if event.subject not in self._numbers:
            self._numbers[event.subject], self._pods_seen = self._pods_seen, self._pods_seen + 1
            fields["new"] = {
                "name": event.subject.name,
                "namespace": event.subject.namespace,
                "workload": str(event.workload or event.subject),
                "cpu": event.requests.get(CPU, 0),
                "memory": event.requests.get(MEMORY, 0),
            }
        fields["pod"] = self._numbers[event.subject]
        if event.status is None:
            del self._numbers[event.subject]  # a StatefulSet uses the name again
        fields["state"] = event.status and {
            "node": event.node,
            "status": event.status,
            "serving": event.serving,
        }
        return fields


def _node_state(event: NodeEvent) -> Json:
    node = event.node
    return {
        "zone": node.zone,
        "labels": node.labels,
        "ready": node.ready,
        "reporting": node.reporting,
        "cordoned": node.cordoned,
        "filled": node.filled,
        "taints": [str(taint) for taint in node.taints],
        **{name: node.allocatable.get(name, 0) for name in (CPU, MEMORY, PODS)},
    }


def _verdicts(explanation: Explanation) -> Json:
    return {
        each.node: {"score": each.total, "chosen": each.node == explanation.chosen}
        if each.feasible
        else {"rejected": each.objections[0].brief}
        for each in explanation.verdicts
    }
