"""A run: the clock plays the steps and all that follows from them, until there is a reason to end.

All of its state is data, so a run can be paused between any two timers, pickled, and resumed.
"""

import pickle
from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.cluster.events import Event, PodEvent, Reason
from scheduler_core.controllers.base import Stuck
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.problems import Note
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.steps import Step
from scheduler_core.objects.times import format_duration
from scheduler_core.simulation.actions import PLAYS, ExpectationError, NoEffectError, title_of
from scheduler_core.simulation.control_plane import ControlPlane

LONGEST_TAIL = 3600
"""Seconds that a run without `until` may go on after its last step."""
MOST_EVENTS, MOST_EVENTS_AT_ONCE, EVENTS_PER_OBJECT = 500_000, 5_000, 20
"""A run may have so many events, in all and at one moment, and 20 more for each pod and node."""


class Why(StrEnum):
    REST = "rest"
    UNTIL = "until"
    LIMIT = "limit"


class Ending(NamedTuple):
    why: Why
    message: str


class Run:
    def __init__(
        self, scenario: Scenario, seed: int | None = None, until: float | None = None
    ) -> None:
        self.seed = scenario.settings.seed if seed is None else seed
        self.until = scenario.settings.until if until is None else until
        with collection_paused():
            self.plane = ControlPlane(scenario, self.seed)
        self.cluster = self.plane.cluster
        self.notes = list(self.plane.notes)
        self.failed_expectations: list[Note] = []
        self.ending: Ending | None = None
        self.time = 0.0
        """Of the latest event; at the end, the run's length."""
        self._horizon = float(LONGEST_TAIL)
        self._steps_added = 0
        self._events_before_now = 0
        self._most_objects = 0
        self._recent: list[Event] = []
        for step in scenario.steps:
            self.add_step(step)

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
        self._steps_added += 1
        clock.after(
            step.at - clock.now,
            Phase.STEPS,
            self._play,
            step,
            self._steps_added,
            purpose=Purpose.WAIT,
        )
        self._horizon, self.ending = max(self._horizon, step.at + LONGEST_TAIL), None

    def _play(self, step: Step, number: int) -> None:
        self.cluster.notice(Reason.STEP, Ref("Step", "", str(number)), title_of(step.action))
        try:
            PLAYS[type(step.action)].perform(self.plane, step.action)
        except NoEffectError as error:
            self.notes.append(Note(step.origin, f"this step does nothing: {error}"))
        except ExpectationError as error:
            self.failed_expectations.append(Note(step.origin, str(error)))

    def take_events(self) -> list[Event]:
        events = self.cluster.log.take()
        self._recent = (self._recent + events[-200:])[-200:]
        return events

    def advance(self, events: float = float("inf")) -> None:
        """Run to the end, or until at least so many more events have come."""
        clock, log = self.cluster.clock, self.cluster.log
        count = len(log)
        goal = count + events
        with collection_paused():
            while not self.ending and count < goal:
                timer = clock.peek()
                if timer is None or timer.time > clock.now:
                    self.ending = self._reason_to_end(timer)
                    self._events_before_now = count
                if timer and not self.ending:
                    clock.fire(timer)
                    if count != (count := len(log)):
                        self.time = clock.now
                        if (
                            count - self._events_before_now > MOST_EVENTS_AT_ONCE
                            or count > MOST_EVENTS
                        ):
                            self.ending = self._over_limit(count)

    def _reason_to_end(self, timer: Timer | None) -> Ending | None:
        """Asked whenever all that was due now is done."""
        if self.until is not None:
            if timer and timer.time <= self.until:
                return None
            self.time = float(self.until)
            return Ending(Why.UNTIL, f"The run ends at {format_duration(self.until)}, as asked")
        pending = self.cluster.clock.pending
        is_over = timer is None or timer.time > self._horizon
        if pending[Purpose.WORK] or pending[Purpose.WAIT]:
            return self._cut_off() if is_over else None
        # Only recurring work is left. It goes on until each part of it has had a round in peace.
        restless = [
            each.timer for each in self.cluster.recurrences if each.timer and not each.is_quiet
        ]
        if any(each.time <= self._horizon for each in restless):
            return None
        if timer and not is_over and timer.purpose is not Purpose.RECURRING:
            return None
        if is_over and any(each.has_caused_change for each in self.cluster.recurrences):
            return self._cut_off()
        return Ending(Why.REST, "The cluster is at rest")

    def _cut_off(self) -> Ending:
        self.time = self._horizon
        return Ending(
            Why.LIMIT, f"The run is cut off an hour after its last step: {self._culprit()}"
        )

    def _over_limit(self, count: int) -> Ending | None:
        self._most_objects = max(
            self._most_objects, len(self.cluster.pods) + len(self.cluster.nodes)
        )
        extra = EVENTS_PER_OBJECT * self._most_objects
        if count > MOST_EVENTS + extra:
            limit = f"{MOST_EVENTS + extra:,} events"
        elif count - self._events_before_now > MOST_EVENTS_AT_ONCE + extra:
            limit = f"{MOST_EVENTS_AT_ONCE + extra:,} events at one moment"
        else:
            return None
        return Ending(Why.LIMIT, f"The run is cut off at its limit of {limit}: {self._culprit()}")

    def _culprit(self) -> str:
        if loops := list(self.plane.descheduler.loops.values()):
            return loops[-1][0].lower() + loops[-1][1:]
        recent = (self._recent + self.cluster.log.events[-200:])[-200:]
        lately = self.cluster.clock.now - LONGEST_TAIL / 2
        deleted = Counter(
            (event.workload, event.reason)
            for event in recent
            if isinstance(event, PodEvent)
            and event.time >= lately
            and event.cause
            and event.reason is not Reason.POD_CREATED
            and event.workload
        )
        if deleted and (top := deleted.most_common(1)[0])[1] > 1:
            workload, reason = top[0]
            return f"pods of {workload.short} keep being replaced ({reason})"
        if timer := self.cluster.clock.next_not_routine():
            pods = [each.name for each in timer.arguments if hasattr(each, "shape")]
            subject = f"the next change to {pods[0]}" if pods else "the next change"
            return (
                f"{subject} is not due until {format_duration(timer.time)}; set `until` to see it"
            )
        return "recurring work keeps changing the cluster"

    def stuck(self) -> list[Stuck]:
        at_rest = not self.cluster.clock.pending[Purpose.WORK]
        drains = [drain.stuck() for drain in self.plane.drains] if at_rest else []
        return [*filter(None, drains), *self.plane.workloads.stuck(at_rest=at_rest)]

    def warnings(self) -> list[Note]:
        ending = [self.ending.message] if self.ending and self.ending.why is Why.LIMIT else []
        refused = [
            Note(each.origin, f"{each.workload.short} cannot create its pods: {each.refusal}")
            for top in self.plane.workloads.controllers.values()
            for each in (top, *top.children())
            if each.refusal
        ]
        messages = [
            *self.plane.descheduler.loops.values(),
            *(each.message for each in self.stuck()),
            *ending,
        ]
        return [*self.notes, *refused, *(Note(None, message) for message in messages)]
