"""Sends a long text or a snapshot to a worker once, however many tasks in a row are about it.

Of an edited text, it sends only the part that differs.
"""

import io
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

_LARGE = 300_000
_MOST_KEPT = 40_000_000
"""Characters or bytes, for each worker."""
_PIECE = 2**14
"""Texts are compared in pieces of so many characters, which is far quicker than one by one."""

Value = str | bytes

_received: dict[int, Value] = {}
"""In a worker."""


class _Edit(NamedTuple):
    """The text with the key `base`, with `text` in place of the characters `start` to `end`."""

    base: int
    start: int
    end: int
    text: str


def _edit(old: str, new: str) -> _Edit:
    start, end, last = 0, len(old), len(new)
    while start + _PIECE <= min(end, last) and new.startswith(old[start : start + _PIECE], start):
        start += _PIECE
    while start + _PIECE <= min(end, last) and new.endswith(old[end - _PIECE : end], 0, last):
        end, last = end - _PIECE, last - _PIECE
    return _Edit(id(old), start, end, new[start:last])


def _whole(value: Value | _Edit) -> Value:
    if not isinstance(value, _Edit):
        return value
    old = _received[value.base]
    assert isinstance(old, str)
    return "".join((old[: value.start], value.text, old[value.end :]))


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.left_out: dict[int, Value] = {}

    def persistent_id(self, obj: object) -> int | None:
        if not (isinstance(obj, Value) and len(obj) > _LARGE):
            return None
        self.left_out[id(obj)] = obj
        return id(obj)


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, pid: int) -> Value:
        return _received[pid]


class SentValues:
    """Those that one worker has. They are kept here too, so that no other value gets their `id`."""

    def __init__(self) -> None:
        self._values: dict[int, Value] = {}
        """The latest is first."""

    def packed(self, call: Callable[[], Any]) -> Callable[[], Any]:
        """The same call, to be sent to that worker next."""
        pickler = _Pickler(stream := io.BytesIO())
        pickler.dump(call)
        left_out = pickler.left_out.items()
        new = {key: self._shortened(each) for key, each in left_out if key not in self._values}
        candidates, self._values, room = pickler.left_out | self._values, {}, _MOST_KEPT
        for key, each in candidates.items():
            if len(each) <= room:
                self._values[key], room = each, room - len(each)
        return partial(_unpack_and_call, stream.getvalue(), new, frozenset(self._values))

    def _shortened(self, value: Value) -> Value | _Edit:
        latest = next((each for each in self._values.values() if isinstance(each, str)), None)
        return _edit(latest, value) if latest and isinstance(value, str) else value


def _unpack_and_call(call: bytes, new: dict[int, Value | _Edit], kept: frozenset[int]) -> Any:
    _received.update({key: _whole(each) for key, each in new.items()})
    try:
        unpacked = _Unpickler(io.BytesIO(call)).load()
    finally:
        for key in _received.keys() - kept:
            del _received[key]
    return unpacked()
