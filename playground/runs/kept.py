"""The snapshots that a socket keeps of its run."""

from typing import NamedTuple

from playground.runs.changes import RunDigest, first_change
from playground.runs.tasks import Snapshot

_MOST, _MOST_BYTES = 6, 100 * 2**20


class _Kept(NamedTuple):
    slices: int
    """So many lead to it."""
    snapshot: Snapshot
    digest: RunDigest
    """Of the run that saved it. Undo may bring that run back."""


class KeptSnapshots:
    def __init__(self) -> None:
        self._kept: list[_Kept] = []
        """In order."""

    @property
    def size(self) -> int:
        return sum(len(each.snapshot.state) for each in self._kept)

    @property
    def first(self) -> tuple[RunDigest, float] | None:
        """The earliest one's run and time. No run can resume unless it can from there."""
        return (self._kept[0].digest, self._kept[0].snapshot.time) if self._kept else None

    def add(self, slices: int, snapshot: Snapshot, digest: RunDigest) -> None:
        if snapshot.frames_since:
            return  # its state is that of the last one
        self._kept.append(_Kept(slices, snapshot, digest))
        if len(self._kept) > _MOST:
            del self._kept[1::2]
        while self.size > _MOST_BYTES:
            del self._kept[-1]

    def before_event(self, event: int) -> Snapshot | None:
        latest_first = (each.snapshot for each in reversed(self._kept))
        return next((each for each in latest_first if each.events <= event), None)

    def forget_after(self, slices: int) -> None:
        self._kept = [each for each in self._kept if each.slices <= slices]

    def go_back(self, digest: RunDigest) -> tuple[int, Snapshot | None]:
        """Keeps those that are on the way of that run too, and returns the last of them."""
        kept = []
        for slices, snapshot, saved_by in self._kept:
            if snapshot.time >= first_change(saved_by, digest):
                break
            marked = snapshot._replace(has_earlier_steps=saved_by != digest)
            kept.append(_Kept(slices, marked, saved_by))
        self._kept = kept
        return (kept[-1].slices, kept[-1].snapshot) if kept else (0, None)
