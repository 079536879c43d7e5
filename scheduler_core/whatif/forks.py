"""Copies of a run, made quickly: what never changes is shared between them."""

from collections.abc import Iterator
from contextlib import contextmanager

from scheduler_core.simulation import snapshots
from scheduler_core.simulation.checkpoints import Checkpoint
from scheduler_core.simulation.run import Run


class Forks:
    def __init__(self, run: Run) -> None:
        self._shared: list[object] = []
        self._snapshot = snapshots.save(run, self._shared)
        self._spare: list[tuple[Run, Checkpoint]] = []

    def new(self) -> Run:
        """It costs as much as the cluster is large."""
        run: Run = snapshots.restore(self._snapshot, self._shared)
        return run

    @property
    def has_spare(self) -> bool:
        return bool(self._spare)

    def make_spare(self) -> None:
        """The first copy to be borrowed costs several times as much as a new one."""
        run = self.new()
        for plane in run.control_planes:
            plane.scheduler.cycle.warm_up()
        self._spare.append((run, Checkpoint(run)))

    @contextmanager
    def borrowed(self) -> Iterator[Run]:
        """A copy for a while, which costs as much as is done with it. Keep no part of it."""
        if not self._spare:
            self.make_spare()
        run, checkpoint = self._spare.pop()
        yield run
        checkpoint.roll_back()
        self._spare.append((run, checkpoint))
