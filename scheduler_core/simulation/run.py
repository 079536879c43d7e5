"""A run: the clock plays the steps and all that follows from them, until there is a reason to end.

All of its state is data, so a run can be paused between any two timers, pickled, and resumed.
"""

import math
import pickle

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Event, Reason
from scheduler_core.controllers.base import Stuck
from scheduler_core.manifests import ceilings
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.problems import Note
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.steps import Action, Expect, Step
from scheduler_core.objects.times import format_duration
from scheduler_core.simulation.actions import PLAYS, ExpectationError, NoEffectError, title_of
from scheduler_core.simulation.control_plane import ControlPlane
from scheduler_core.simulation.endings import (
    EVENTS_PER_OBJECT,
    LONGEST_TAIL,
    MOST_EVENTS_AT_ONCE,
    Ending,
    Why,
    culprit,
    why_over,
)

__all__ = ["Ending", "Run", "Why"]

PATIENCE = 600
"""Seconds without progress after which an operation is stuck, though other things still move."""
_RECENT = 200


class Run:
    def __init__(
        self, scenario: Scenario, seed: int | None = None, until: float | None = None
    ) -> None:
        self.seed = scenario.settings.seed if seed is None else seed
        self.until = scenario.settings.until if until is None else until
        with collection_paused():
            self.plane = self._start(scenario)
        self.cluster = self.plane.cluster
        self.notes = self.plane.notes
        self.failed_expectations: list[Note] = []
        self.ending: Ending | None = None
        self.time = 0.0
        """Of the latest event; at the end, the run's length."""
        self._horizon = float(LONGEST_TAIL)
        self._steps_added = 0
        self._unplayed: dict[int, Step] = {}
        self._events_before_now = 0
        self._pods_before_now = 0
        self._size = 0
        self._recent: list[Event] = []
        for step in scenario.steps:
            self.add_step(step)

    def _start(self, scenario: Scenario) -> ControlPlane:
        return ControlPlane(scenario, self.seed)

    @property
    def planes(self) -> list[ControlPlane]:
        """One for each cluster. A fleet's all share the clock and the log of `cluster`."""
        return [self.plane]

    def snapshot(self) -> bytes:
        with collection_paused():
            return pickle.dumps(self, pickle.HIGHEST_PROTOCOL)

    @staticmethod
    def resume(snapshot: bytes) -> "Run":
        """Only for snapshots that this program made: unpickling runs code."""
        with collection_paused():
            run: Run = pickle.loads(snapshot)
        return run

    def add_step(self, step: Step) -> None:
        clock = self.cluster.clock
        if step.at < clock.now:
            raise ValueError(f"the run is already past {format_duration(step.at)}")
        number = self._steps_added = self._steps_added + 1
        self._unplayed[number] = step
        clock.after(step.at - clock.now, Phase.STEPS, self._play, number, purpose=Purpose.WAIT)
        self._horizon, self.ending = max(self._horizon, step.at + LONGEST_TAIL), None

    def _play(self, number: int) -> None:
        step = self._unplayed.pop(number)
        self.cluster.notice(Reason.STEP, Ref("Step", "", str(number)), title_of(step.action))
        for recurrence in self.cluster.recurrences:
            recurrence.restless_rounds = 0
        for plane in self.planes:
            plane.capacity.step_played()
        try:
            self._perform(step.action)
        except NoEffectError as error:
            self.notes.append(Note(step.origin, f"this step does nothing: {error}"))
        except ExpectationError as error:
            self.failed_expectations.append(Note(step.origin, str(error)))

    def _perform(self, action: Action) -> None:
        PLAYS[type(action)].perform(self.plane, action)

    def take_events(self) -> list[Event]:
        self._recent = self._recent_events()
        return self.cluster.log.take()

    def _recent_events(self) -> list[Event]:
        return (self._recent + self.cluster.log.events[-_RECENT:])[-_RECENT:]

    def advance(self, events: float = math.inf) -> None:
        """Run to the end, or until at least so many more events have come."""
        clock, log = self.cluster.clock, self.cluster.log
        count = len(log)
        goal = count + events
        with collection_paused():
            while not self.ending and count < goal:
                timer = clock.peek()
                if timer is None or timer.time > clock.now:
                    self._end_if_over(timer)
                    self._events_before_now = count
                    self._pods_before_now = sum([len(each.cluster.pods) for each in self.planes])
                if timer and not self.ending:
                    clock.fire(timer)
                    if count != (count := len(log)):
                        self.time = clock.now
                        self._end_if_too_long(count)

    def _end_if_over(self, upcoming: Timer | None) -> None:
        if self.until is not None:
            if upcoming is None or upcoming.time > self.until:
                self.time = float(self.until)
                message = f"The run ends at {format_duration(self.until)}, as asked"
                self.ending = Ending(Why.UNTIL, message)
        elif (why := why_over(self.cluster, upcoming, self._horizon)) is Why.REST:
            self.ending = Ending(why, "The cluster is at rest")
        elif why:
            self.time = self._horizon
            since = "last step" if self._steps_added else "start"
            self._cut_off(f"an hour after its {since}", ". Set `until` to see more")

    def _end_if_too_long(self, count: int) -> None:
        at_once = count - self._events_before_now
        if self._limit_passed(count, at_once):  # the size is worked out only when it matters
            self._size = max(self._size, self._size_now())
            if limit := self._limit_passed(count, at_once):
                self._cut_off(f"at its limit of {limit}")

    def _size_now(self) -> int:
        return sum(
            len(plane.cluster.used_names)
            + plane.pods_written
            + sum(each.most_desired for each in plane.workloads.controllers.values())
            for plane in self.planes
        )

    def _limit_passed(self, count: int, at_once: int) -> str | None:
        if count > (most := ceilings.current().events + EVENTS_PER_OBJECT * self._size):
            return f"{most:,} events"
        most = MOST_EVENTS_AT_ONCE + EVENTS_PER_OBJECT * max(self._size, self._pods_before_now)
        return f"{most:,} events at one moment" if at_once > most else None

    def _cut_off(self, when: str, advice: str = "") -> None:
        cause = culprit(self.cluster, self._recent_events())
        self.ending = Ending(Why.LIMIT, f"The run is cut off {when}: {cause}{advice}")
        self.failed_expectations += [
            Note(step.origin, "the run was cut off before this expectation")
            for step in self._unplayed.values()
            if isinstance(step.action, Expect) and (self.until is None or step.at <= self.until)
        ]

    def stuck(self) -> list[Stuck]:
        is_moving = self.cluster.clock.pending[Purpose.WORK]
        since = self.time - PATIENCE if is_moving else math.inf
        drains = [drain for plane in self.planes for drain in plane.drains]
        nodes = {each.subject: each for drain in drains for each in drain.stuck(since)}
        return [
            *nodes.values(),
            *(s for plane in self.planes for s in plane.workloads.stuck(since)),
        ]

    def warnings(self) -> list[Note]:
        refused = [
            Note(each.origin, f"{each.workload.short} cannot create its pods: {each.refusal}")
            for plane in self.planes
            for each in plane.workloads.with_children()
            if each.refusal
        ]
        messages = [loop for plane in self.planes for loop in plane.descheduler.loops.values()]
        messages += [each for plane in self.planes for each in plane.capacity.warnings()]
        messages += [each.message for each in self.stuck()]
        if self.ending and self.ending.why is Why.LIMIT:
            messages.append(self.ending.message)
        return [*self.notes, *dict.fromkeys(refused), *(Note(None, each) for each in messages)]
