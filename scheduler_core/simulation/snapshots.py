"""Saves a run, or anything that holds one, and makes copies of it again."""

import io
import pickle
from collections.abc import Sequence
from operator import getitem
from typing import Any

from scheduler_core.cluster.copying import Memo
from scheduler_core.cluster.label_index import Scope
from scheduler_core.cluster.pods import CarriedTerm, ClaimUse
from scheduler_core.cluster.storage import Attachment
from scheduler_core.objects.base import FrozenMap, Model, Origin
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.timing import Timing

SHARED = (Memo, Model, FrozenMap, Origin, Ref, Timing, Scope, CarriedTerm, ClaimUse, Attachment)


class _SharingPickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, shared: list[object]) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._shared = shared

    def reducer_override(self, obj: object) -> Any:
        """Unlike `persistent_id`, it is called only once for an object, and for no plain value."""
        if not isinstance(obj, SHARED):
            return NotImplemented
        self._shared.append(obj)
        return getitem, (_Shared, len(self._shared) - 1)


class _Shared:
    """In a snapshot, it stands for the list of what is shared."""


class _Unpickler(pickle.Unpickler):
    def __init__(self, snapshot: bytes, shared: Sequence[object]) -> None:
        super().__init__(io.BytesIO(snapshot))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._shared if found is _Shared else found


def save(state: object, shared: list[object] | None = None) -> bytes:
    """Given `shared`, what never changes goes into that list and is not copied."""
    if shared is None:
        return pickle.dumps(state, pickle.HIGHEST_PROTOCOL)
    _SharingPickler(stream := io.BytesIO(), shared).dump(state)
    return stream.getvalue()


def restore(snapshot: bytes, shared: Sequence[object] = ()) -> Any:
    """Only for snapshots that this program made: unpickling runs code."""
    return _Unpickler(snapshot, shared).load()
