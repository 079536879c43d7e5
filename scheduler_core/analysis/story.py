"""Tells a run as beats: the events of one happening, with a sentence for it.

The beats depend on the events alone, however the run is cut into pieces on its way here.
"""

from dataclasses import dataclass, field

from scheduler_core.analysis.sentences import Sentence, Topic, outcome, sentence_for, topic_of
from scheduler_core.cluster.events import Event, Reason
from scheduler_core.scheduler.explanation import Explanation
from scheduler_core.simulation.run import Run

SINGLE_DECISIONS = 60
"""So many of one moment's decisions are told one by one, and the rest in batches."""
BATCH = 500
EXPLAINED_NODES, EXPLAINED_PODS = 48, 600
"""Up to this size each decision's beat carries its explanation."""

_ALL_EVENTS = range(2**62)
_OPENING = {Reason.NODE_ADDED, Reason.POD_FOUND, Reason.POD_CREATED, Reason.NOT_ATTEMPTED}


@dataclass
class Beat:
    time: float
    first_event: int
    topic: Topic | None
    events: list[Event] = field(default_factory=list)
    explanation: Explanation | None = None
    ending: Sentence | None = None

    @property
    def sentence(self) -> Sentence:
        return self.ending or sentence_for(self.topic, self.events, self.explanation)


class Story:
    """Picklable, with its run."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.is_over = False
        self._open = Beat(0, 0, Topic.OPENING)
        self._told = 0
        self._decisions_now = 0

    def next_beats(self) -> list[Beat]:
        """Play on for a little, and return the beats that this completes."""
        run, scheduler = self.run, self.run.plane.scheduler
        scheduler.explained = _ALL_EVENTS if self._is_small() else range(0)
        if not run.cluster.log.events:
            run.advance(1)
        beats = []
        for event in run.take_events():
            if finished := self._add(event, scheduler.explanations.get(self._told)):
                beats.append(finished)
            self._told += 1
        scheduler.explanations.clear()
        if run.ending:
            self.is_over = True
            stuck = [f"{each.message}." for each in run.stuck()[:2]]
            pods = (pod for plane in run.planes for pod in plane.cluster.pods.values())
            text = " ".join([outcome(pods), *stuck]).strip()
            sentence = Sentence(f"{run.ending.message}.", text)
            beats += [self._open, Beat(run.time, self._told, Topic.ENDING, ending=sentence)]
        return beats

    def _is_small(self) -> bool:
        cluster = self.run.cluster
        return len(cluster.nodes) <= EXPLAINED_NODES and len(cluster.pods) <= EXPLAINED_PODS

    def _add(self, event: Event, explanation: Explanation | None) -> Beat | None:
        beat, topic, finished = self._open, topic_of(event), None
        if event.time != beat.time:
            self._decisions_now = 0
        is_decision = topic in (Topic.PLACED, Topic.UNPLACED)
        # A decision that comes without its explanation has nothing to show by itself.
        self._decisions_now += is_decision * (1 if explanation else SINGLE_DECISIONS + 1)
        if event.time != beat.time or not self._continues(beat, event, topic):
            finished, beat = beat, Beat(event.time, self._told, None)
            self._open = beat
        if is_decision and beat.topic is None:
            beat.explanation = explanation
        elif is_decision:
            beat.explanation = None
        beat.topic = beat.topic or topic
        beat.events.append(event)
        return finished

    def _continues(self, beat: Beat, event: Event, topic: Topic | None) -> bool:
        if event.reason is Reason.STEP:
            return False
        if topic is None or (beat.topic is Topic.OPENING and event.reason in _OPENING):
            return True
        if topic in (Topic.PLACED, Topic.UNPLACED):
            is_batched = self._decisions_now > SINGLE_DECISIONS + 1
            return is_batched and beat.topic is topic and len(beat.events) < BATCH
        return beat.topic in (None, topic)
