"""Copies of a run, made quickly: what never changes is shared between them."""

import io
import pickle
from typing import Any

from scheduler_core.manifests.memory import collection_paused
from scheduler_core.objects.base import FrozenMap, Model, Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.simulation.run import Run

_UNCHANGING = (Model, FrozenMap, Origin, Ref)


class Forks:
    def __init__(self, run: Run) -> None:
        self._shared: list[object] = []
        stream = io.BytesIO()
        pickler: Any = _Pickler(stream, pickle.HIGHEST_PROTOCOL)
        pickler.shared = self._shared
        with collection_paused():
            pickler.dump(run)
        self._state = stream.getvalue()

    def new(self) -> Run:
        unpickler: Any = _Unpickler(io.BytesIO(self._state))
        unpickler.persistent_load = self._shared.__getitem__
        with collection_paused():
            run: Run = unpickler.load()
        return run


class _Pickler(pickle.Pickler):
    shared: list[object]

    def persistent_id(self, obj: object) -> int | None:
        if not isinstance(obj, _UNCHANGING):
            return None
        self.shared.append(obj)
        return len(self.shared) - 1


class _Unpickler(pickle.Unpickler):
    """Unlike its base, it lets `persistent_load` be set."""
