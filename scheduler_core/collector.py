"""The one setting of Python's cycle collector. It is never switched off."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 2_000_000
"""New objects between two collections."""


def collect_rarely() -> None:
    """Nearly all that a load or a run builds stays in use, so the usual checks triple its time."""
    gc.set_threshold(_RARELY, 3, 3)


def collect_ahead() -> None:
    """For an idle process, so that no pause comes in the middle of its next task."""
    if gc.get_count()[0] > _RARELY // 10:
        gc.collect()


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For a call of the library, whose caller gets its own setting back."""
    before = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*before)
