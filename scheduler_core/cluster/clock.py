"""The virtual clock: one heap of timers, ordered by time, phase and arrival.

Timers hold bound methods and plain arguments, never closures, so a clock can be pickled.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any


class Phase(IntEnum):
    """The order of what is due at one moment. Each phase sees all that the earlier ones did."""

    NODES = 0
    CONTROLLERS = 1
    SCHEDULER = 2
    DESCHEDULER = 3
    STEPS = 4


class Purpose(IntEnum):
    """What a timer says about whether the run is over."""

    WORK = 0  # something is under way
    WAIT = 1  # a step, or a deadline: it keeps the run alive, but nothing moves meanwhile
    ROUTINE = 2  # part of a recurring round
    RECURRING = 3  # starts the next round


@dataclass(slots=True, eq=False)
class Timer:
    time: float
    purpose: Purpose
    action: Callable[..., None] | None
    arguments: tuple[Any, ...]
    wording: str
    """What happens then, as a format for the arguments. For a timer that may outlast a run."""

    def __str__(self) -> str:
        return self.wording.format(*self.arguments)


class Clock:
    def __init__(self) -> None:
        self.now = 0.0
        self.reached = Phase.NODES
        """The latest phase that has had a turn at this moment."""
        self.pending = [0] * len(Purpose)
        self._heap: list[tuple[float, Phase, int, Timer]] = []
        self._arrivals = 0

    def after(
        self,
        delay: float,
        phase: Phase,
        action: Callable[..., None],
        *arguments: Any,
        purpose: Purpose = Purpose.WORK,
        wording: str = "the next change comes",
    ) -> Timer:
        time = round(self.now + delay, 6) if delay else self.now
        timer = Timer(time, purpose, action, arguments, wording)
        self._arrivals += 1
        self.pending[purpose] += 1
        heapq.heappush(self._heap, (time, phase, self._arrivals, timer))
        return timer

    def cancel(self, timer: Timer | None) -> None:
        if timer and timer.action:
            timer.action, timer.arguments = None, ()
            self.pending[timer.purpose] -= 1

    def peek(self) -> Timer | None:
        heap = self._heap
        while heap and heap[0][3].action is None:
            heapq.heappop(heap)
        return heap[0][3] if heap else None

    def next_for(self, purpose: Purpose) -> Timer | None:
        if not self.pending[purpose]:
            return None
        return min(each for each in self._heap if each[3].action and each[3].purpose is purpose)[3]

    def fire(self, timer: Timer) -> None:
        """Move to the timer that `peek` gave, and run it."""
        phase = heapq.heappop(self._heap)[1]
        if phase > self.reached or timer.time > self.now:
            self.reached = phase
        action, timer.action = timer.action, None
        self.pending[timer.purpose] -= 1
        self.now = timer.time
        if action:
            action(*timer.arguments)
