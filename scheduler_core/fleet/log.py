"""The Ships write to one log, so that a fleet's run is one stream of events like any other."""

from array import array
from bisect import bisect_right
from collections.abc import Callable

from scheduler_core.cluster.events import Event, EventLog, WorkloadEvent

Restate = Callable[[str, WorkloadEvent], WorkloadEvent | None]
"""From what one Ship wants of a workload to what the fleet does, if that is news."""


class FleetLog(EventLog):
    """It remembers which Ship each event came from, by stretches."""

    def __init__(self) -> None:
        super().__init__()
        self._starts, self._ends = array("q"), array("q")
        self._ships: list[str] = []

    def add_from(self, ship: str, event: Event) -> None:
        number = self.taken + len(self.events)
        self.events.append(event)
        if self._ships and self._ends[-1] == number and self._ships[-1] == ship:
            self._ends[-1] += 1
        else:
            self._starts.append(number)
            self._ends.append(number + 1)
            self._ships.append(ship)

    def ship_of(self, number: int) -> str | None:
        """None for an event of the FlagShip's own."""
        index = bisect_right(self._starts, number) - 1
        return self._ships[index] if index >= 0 and number < self._ends[index] else None


class _Inlet(list[Event]):
    """Stays empty: what is appended goes on to the fleet's log."""

    def __init__(self, log: FleetLog, ship: str, restate: Restate) -> None:
        self._log, self._ship, self._restate = log, ship, restate

    def append(self, event: Event) -> None:
        if not isinstance(event, WorkloadEvent):
            self._log.add_from(self._ship, event)
        elif restated := self._restate(self._ship, event):
            self._log.add_from(self._ship, restated)


class ShipLog(EventLog):
    def __init__(self, log: FleetLog, ship: str, restate: Restate) -> None:
        super().__init__()
        self._log = log
        self.events = _Inlet(log, ship, restate)

    def __len__(self) -> int:
        return len(self._log)
