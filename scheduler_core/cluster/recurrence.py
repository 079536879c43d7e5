"""Something that happens again and again, and must not keep a run alive by that alone."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from cronsim import CronSim

from scheduler_core.cluster.clock import Phase, Purpose, Timer
from scheduler_core.objects.times import parse_duration

if TYPE_CHECKING:
    from scheduler_core.cluster.state import Cluster


class Recurrence:
    def __init__(
        self,
        cluster: "Cluster",
        schedule: str,
        phase: Phase,
        action: Callable[[], None],
        *,
        time_zone: str | None = None,
        starts_now: bool = False,
    ) -> None:
        self._cluster, self._phase, self._action = cluster, phase, action
        self._schedule, self._time_zone = schedule, time_zone
        self._changes_before_round = -1
        self.has_caused_change = False
        """In its latest round."""
        self.timer: Timer | None = None
        cluster.recurrences.append(self)
        self._set(0 if starts_now else self._delay())

    @property
    def is_quiet(self) -> bool:
        """Nothing has changed since its latest round began."""
        return self._changes_before_round == self._cluster.changes

    def stop(self) -> None:
        self._cluster.clock.cancel(self.timer)
        self._cluster.recurrences.remove(self)

    def _delay(self) -> float | None:
        if self._schedule.startswith("@every "):
            return parse_duration(self._schedule.removeprefix("@every "))
        now = self._cluster.epoch + self._cluster.clock.now
        zone = ZoneInfo(self._time_zone) if self._time_zone else UTC
        following = next(CronSim(self._schedule, datetime.fromtimestamp(now + 0.001, zone)), None)
        return following.timestamp() - now if following else None

    def _set(self, delay: float | None) -> None:
        self.timer = None
        if delay is not None:
            clock = self._cluster.clock
            self.timer = clock.after(delay, self._phase, self._round, purpose=Purpose.RECURRING)

    def _round(self) -> None:
        self._changes_before_round = self._cluster.changes
        self._set(self._delay())
        self._action()
        self.has_caused_change = not self.is_quiet
