"""Plain words for what happens in a run. The reasons in them come from the code that decided."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from scheduler_core.cluster.events import Event, NodeEvent, Notice, PodEvent, Reason, Status
from scheduler_core.cluster.pods import PodState
from scheduler_core.controllers.node_lifecycle import GRACE_PERIOD
from scheduler_core.provisioner.cloud import dollars
from scheduler_core.scheduler.explanation import Explanation
from scheduler_core.scheduler.wording import listed, plural


class Topic(StrEnum):
    OPENING = "opening"
    CREATED = "created"
    PLACED = "placed"
    UNPLACED = "unplaced"
    STARTED = "started"
    FINISHED = "finished"
    EVICTED = "evicted"
    PREEMPTED = "preempted"
    DESCHEDULED = "descheduled"
    DELETED = "deleted"
    GONE = "gone"
    FAILED = "failed"
    NOT_READY = "not-ready"
    COUNTDOWN = "countdown"
    RECOVERED = "recovered"
    READY = "ready"
    JOINED = "joined"
    REMOVED = "removed"
    LAUNCHED = "launched"
    LEAVING = "leaving"
    STAYING = "staying"
    UNSERVED = "unserved"
    OOM_KILLED = "oom-killed"
    PRESSURE = "pressure"
    NOTICE = "notice"
    ENDING = "ending"


class Sentence(NamedTuple):
    headline: str
    text: str = ""


_TOPICS = {
    Reason.POD_CREATED: Topic.CREATED,
    Reason.SCHEDULED: Topic.PLACED,
    Reason.FAILED_SCHEDULING: Topic.UNPLACED,
    Reason.STARTED: Topic.STARTED,
    Reason.POD_COMPLETED: Topic.FINISHED,
    Reason.TAINT_EVICTION: Topic.EVICTED,
    Reason.EVICTED: Topic.EVICTED,
    Reason.PREEMPTED: Topic.PREEMPTED,
    Reason.DESCHEDULED: Topic.DESCHEDULED,
    Reason.DESCHEDULER_PASS: Topic.DESCHEDULED,
    Reason.SCALED_AWAY: Topic.DELETED,
    Reason.KILLING: Topic.DELETED,
    Reason.POD_GONE: Topic.GONE,
    Reason.POD_COLLECTED: Topic.GONE,
    Reason.NODE_FAILED: Topic.FAILED,
    Reason.NODE_NOT_READY: Topic.NOT_READY,
    Reason.NODE_EVICTING: Topic.COUNTDOWN,
    Reason.NODE_RECOVERED: Topic.RECOVERED,
    Reason.NODE_READY: Topic.READY,
    Reason.NODE_ADDED: Topic.JOINED,
    Reason.NODE_REMOVED: Topic.REMOVED,
    Reason.NODE_LAUNCHED: Topic.LAUNCHED,
    Reason.DISRUPTION_LAUNCHING: Topic.LEAVING,
    Reason.NODE_LEAVING: Topic.LEAVING,
    Reason.SPOT_INTERRUPTED: Topic.LEAVING,
    Reason.UNCONSOLIDATABLE: Topic.STAYING,
    Reason.OOM_KILLED: Topic.OOM_KILLED,
    Reason.MEMORY_PRESSURE: Topic.PRESSURE,
    Reason.MEMORY_RELIEVED: Topic.PRESSURE,
}
_ASIDES = {Reason.STEP, Reason.SCALING, Reason.PROVISIONED, Reason.NOMINATED, Reason.SCALE_UP}
_UNSERVED = {Reason.FAILED_SCHEDULING, Reason.NO_SCALE_UP}


def topic_of(event: Event) -> Topic | None:
    """None for an event that only accompanies others."""
    if isinstance(event, Notice) and event.reason in _UNSERVED:
        return Topic.UNSERVED
    if isinstance(event, Notice) and event.reason not in _ASIDES:
        return _TOPICS.get(event.reason, Topic.NOTICE)
    return _TOPICS.get(event.reason)


def capital(text: str) -> str:
    """As a sentence. One that starts with a name keeps the name as it is."""
    first = text.partition(" ")[0]
    text = text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text
    return text if not text or text.endswith(".") else f"{text}."


class _Happening:
    def __init__(self, topic: Topic, events: Sequence[Event], why: Explanation | None) -> None:
        self.events, self.why = events, why
        own = [event for event in events if topic_of(event) is topic]
        self.pods = [event for event in own if isinstance(event, PodEvent)]
        self.nodes = [event for event in own if isinstance(event, NodeEvent)]
        self.notices = [event for event in own if isinstance(event, Notice)]

    def count(self, reason: Reason) -> int:
        return sum(event.reason is reason for event in self.events)

    def pods_do(self, singular: str, several: str) -> str:
        if len(self.pods) == 1:
            return f"{self.pods[0].subject.name} {singular}"
        owners = {event.workload.name if event.workload else "" for event in self.pods}
        kind = f"{owners.pop()} " if len(owners) == 1 and "" not in owners else ""
        return f"{len(self.pods):,} {kind}pods {several}"

    def nodes_do(self, singular: str, several: str) -> str:
        names = [event.node.name for event in self.nodes]
        zones = {event.node.zone for event in self.nodes}
        if len(names) == 1:
            return f"{names[0]} {singular}"
        place = f" in {zones.pop()}" if len(zones) == 1 and None not in zones else ""
        return f"{len(names):,} nodes{place} {several}"

    def cause(self) -> str:
        if not (first := next((event for event in self.pods if event.cause), None)):
            return ""
        if any(event.cause != first.cause for event in self.pods):
            return capital(f"{first.subject.name}, for one: {first.cause}")
        is_about_one = len(self.pods) > 1 and {"it", "its"} & set(first.cause.split())
        return capital(f"in each case, {first.cause}" if is_about_one else first.cause)


def _opening(now: _Happening) -> Sentence:
    nodes = [
        event.node
        for event in now.events
        if event.reason is Reason.NODE_ADDED and isinstance(event, NodeEvent)
    ]
    zones = {node.zone for node in nodes} - {None}
    pods = {event.subject: event for event in now.events if isinstance(event, PodEvent)}
    waiting = sum(event.status is Status.PENDING for event in pods.values())
    parts = [f"{plural(len(pods) - waiting, 'pod')} placed already"] if len(pods) > waiting else []
    parts += [f"{plural(waiting, 'pod')} waiting for the scheduler"] if waiting else []
    where = f" in {plural(len(zones), 'zone')}" if zones else ""
    text = f"It starts with {' and '.join(parts)}." if parts else "It has no pods yet."
    return Sentence(f"The cluster has {plural(len(nodes), 'node')}{where}.", text)


def _placed(now: _Happening) -> Sentence:
    if len(now.pods) > 1:
        return Sentence(f"{now.pods_do('', 'are placed')}.")
    pod = now.pods[0]
    return Sentence(
        f"{pod.subject.name} goes to {pod.node}.", capital(now.why.summary) if now.why else ""
    )


def _unplaced(now: _Happening) -> Sentence:
    text = now.why.summary if now.why else now.pods[0].message.split(". ")[0]
    if now.why and now.why.outlook and not now.why.outlook.details:
        text = f"{capital(text)} {capital(now.why.outlook.summary)}"
    verb = "must make room" if now.why and now.why.victims else "cannot be placed"
    return Sentence(f"{now.pods_do(verb, 'cannot be placed')}.", capital(text))


def _started(now: _Happening) -> Sentence:
    if all(event.serving for event in now.pods):
        return Sentence(f"{now.pods_do('is Ready, and serves', 'are Ready, and serve')}.")
    unready = [event.subject.name for event in now.pods if not event.serving]
    return Sentence(f"{now.pods_do('starts', 'start')}.", f"{listed(unready)} will never be Ready.")


def _descheduled(now: _Happening) -> Sentence:
    if now.pods:
        return Sentence(f"{now.pods_do('is', 'are')} evicted by the descheduler.", now.cause())
    details = [line for notice in now.notices for line in notice.details]
    return Sentence("The descheduler evicts nothing.", capital(details[0]) if details else "")


def _failed(now: _Happening) -> Sentence:
    lost = now.count(Reason.STOPPED_SERVING)
    damage = f"{plural(lost, 'pod')} stop{'s' * (lost == 1)} serving at once, but " if lost else ""
    text = f"{damage}Kubernetes takes {GRACE_PERIOD} s to notice"
    text += f", and sends {'it' if lost == 1 else 'them'} traffic until then." if lost else "."
    return Sentence(f"{now.nodes_do('fails', 'fail')}.", text)


def _recovered(now: _Happening) -> Sentence:
    back = now.count(Reason.SERVING_AGAIN)
    text = f"{plural(back, 'pod')} had not been evicted, and can serve again." if back else ""
    return Sentence(f"{now.nodes_do('is', 'are')} back.", text)


def _removed(now: _Happening) -> Sentence:
    if all(event.node.booting for event in now.nodes):
        cause = now.nodes[0].message.partition(": ")[2]
        return Sentence(f"{now.nodes_do('never joins', 'never join')}.", capital(cause))
    if all(event.node.leaving for event in now.nodes):
        saving = f"That saves {dollars(price)}." if (price := _price(now)) else ""
        return Sentence(f"{now.nodes_do('is', 'are')} terminated.", saving)
    text = "Pods that were there serve no more, but linger until the garbage collector takes them."
    return Sentence(f"{now.nodes_do('is', 'are')} deleted.", text)


def _price(now: _Happening) -> float:
    return sum(event.node.machine.price or 0 for event in now.nodes if event.node.machine)


def _launched(now: _Happening) -> Sentence:
    if len(now.nodes) == 1:
        return _in_own_words(now)
    kinds = Counter(each.node.machine.instance_type for each in now.nodes if each.node.machine)
    bought = listed([f"{count} × {kind}" for kind, count in kinds.most_common()])
    cost = f"{bought}, for {dollars(_price(now))} in all. " if kinds else ""
    return Sentence(
        f"{now.nodes_do('', 'are launched')}.", f"{cost}No pod can go there until they have booted."
    )


def _leaving(now: _Happening) -> Sentence:
    words = {each.node.leaving for each in now.nodes}
    if len(now.nodes) == 1 or len(words) > 1:
        return _in_own_words(now)
    return Sentence(
        f"{now.nodes_do('', f'are {words.pop()}, and must go')}.", capital(now.nodes[0].message)
    )


def _staying(now: _Happening) -> Sentence:
    name, cause = now.notices[0].subject.name, now.notices[0].message.partition(": ")[2]
    if (count := len(now.notices)) == 1:
        return Sentence(f"Karpenter cannot consolidate {name}.", capital(cause))
    return Sentence(f"Karpenter cannot consolidate {count:,} nodes.", f"{name}, for one: {cause}.")


def _unserved(now: _Happening) -> Sentence:
    first, others = now.notices[0], len(now.notices) - 1
    headline = first.message.partition(": ")[0]
    headline += f" or {plural(others, 'other pod')}" if others else ""
    return Sentence(f"{headline}.", " ".join(map(capital, first.details[:3])))


def _in_own_words(now: _Happening) -> Sentence:
    events: Sequence[Event] = now.notices or now.nodes
    first, *others = (capital(each.message) for each in events)
    headline, colon, rest = first.partition(": ")
    more = others if len(others) < 2 else [f"{len(others):,} more are under Events."]
    return Sentence(
        f"{headline}." if colon else first, " ".join(filter(None, [capital(rest), *more]))
    )


def _of_pods(singular: str, several: str) -> Callable[[_Happening], Sentence]:
    return lambda now: Sentence(f"{now.pods_do(singular, several)}.", now.cause())


def _of_nodes(singular: str, several: str, text: str) -> Callable[[_Happening], Sentence]:
    return lambda now: Sentence(f"{now.nodes_do(singular, several)}.", text)


_TELLERS: dict[Topic, Callable[[_Happening], Sentence]] = {
    Topic.OPENING: _opening,
    Topic.CREATED: _of_pods("is created", "are created"),
    Topic.PLACED: _placed,
    Topic.UNPLACED: _unplaced,
    Topic.STARTED: _started,
    Topic.FINISHED: _of_pods("has finished", "have finished"),
    Topic.EVICTED: _of_pods("is evicted", "are evicted"),
    Topic.PREEMPTED: _of_pods("is preempted", "are preempted"),
    Topic.DESCHEDULED: _descheduled,
    Topic.DELETED: _of_pods("is deleted", "are deleted"),
    Topic.GONE: _of_pods("is gone", "are gone"),
    Topic.FAILED: _failed,
    Topic.NOT_READY: _of_nodes(
        "is marked NotReady",
        "are marked NotReady",
        "Traffic stops, and a NoSchedule taint keeps new pods out. Nothing is replaced yet.",
    ),
    Topic.COUNTDOWN: _of_nodes(
        "gets a NoExecute taint",
        "get a NoExecute taint",
        "Each pod there may stay only as long as it tolerates that.",
    ),
    Topic.RECOVERED: _recovered,
    Topic.READY: _of_nodes(
        "is Ready again",
        "are Ready again",
        "The taints are lifted, but nothing moves back: only Pending pods get placed.",
    ),
    Topic.JOINED: _of_nodes(
        "joins", "join", "Pending pods get another try; running ones stay put."
    ),
    Topic.REMOVED: _removed,
    Topic.LAUNCHED: _launched,
    Topic.LEAVING: _leaving,
    Topic.STAYING: _staying,
    Topic.UNSERVED: _unserved,
    Topic.OOM_KILLED: _of_pods("is OOM-killed", "are OOM-killed"),
    Topic.PRESSURE: _in_own_words,
    Topic.NOTICE: _in_own_words,
}


def outcome(pods: Iterable[PodState]) -> str:
    """How the pods stand at the end of a run."""
    unfinished = [pod for pod in pods if not pod.is_finished]
    serving = sum(pod.serving for pod in unfinished)
    parts = (
        [f"{plural(serving, 'pod')} {'is' if serving == 1 else 'are'} serving"]
        if unfinished
        else []
    )
    for words, found in (
        ("Pending", [pod for pod in unfinished if pod.node is None]),
        ("not serving", [p for p in unfinished if p.node and p.is_active and not p.serving]),
        ("still Terminating", [pod for pod in unfinished if pod.is_terminating]),
    ):
        if found:
            owners = listed(list(dict.fromkeys((pod.workload or pod.ref).name for pod in found)))
            parts.append(f"{len(found):,} {'is' if len(found) == 1 else 'are'} {words} ({owners})")
    return capital("; ".join(parts))


def sentence_for(topic: Topic | None, events: Sequence[Event], why: Explanation | None) -> Sentence:
    if topic:
        return _TELLERS[topic](_Happening(topic, events, why))
    first, *others = events
    return Sentence(capital(first.message), capital(others[0].message) if others else "")
