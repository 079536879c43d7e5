"""Takes a run back to an earlier state, at the cost of what was used since, and not of its size.

A checkpoint notes the contents of each object and of the containers that it holds. It then gives
the object a subclass that reports its first use and steps aside. Code reaches a container only
through an object that holds it, so whatever was not reported is as it was. An object that
holds no container reports only writes, as reading it leads to no change.
"""

from array import array
from collections import deque
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache, partial
from operator import setitem
from random import Random
from types import BuiltinFunctionType, FunctionType, MappingProxyType, MethodType, NoneType
from typing import Any, get_origin

import numpy as np

from scheduler_core.cluster.copying import Growing
from scheduler_core.simulation.snapshots import SHARED

_CONSTANT = (
    *SHARED,
    *(str, bytes, int, float, range, NoneType, Enum, np.generic),
    *(type, FunctionType, BuiltinFunctionType),
)
_ALL = slice(None)
_SET_CLASS = vars(object)["__class__"].__set__


@cache
def _is_constant(kind: type) -> bool:
    return issubclass(kind, _CONSTANT)


@cache
def _slots_of(kind: type) -> tuple[str, ...]:
    return tuple(name for base in kind.__mro__ for name in vars(base).get("__slots__", ()))


class _Undos:
    """The calls that restore an object. Like calls are made together, which is far quicker."""

    def __init__(self) -> None:
        self._arguments: dict[Callable[..., object], list[list[object]]] = {}

    def add(self, function: Callable[..., object], *arguments: object) -> None:
        columns = self._arguments.setdefault(function, [[] for _ in arguments])
        for column, each in zip(columns, arguments, strict=True):
            column.append(each)

    def add_each(self, function: Callable[..., object], *columns: list[Any]) -> None:
        self._arguments[function] = list(columns)

    def __len__(self) -> int:
        return len(self._arguments)

    def make(self) -> None:
        for function, columns in self._arguments.items():
            deque(map(function, *columns), 0)


def _opened(value: Any, undos: _Undos) -> Iterable[object] | None:
    """Notes how to restore a container, and returns what it holds. None for any other object."""
    match value:
        case Growing():
            undos.add(type(value).shrink_to, value, value.size())
            return value.contents()
        case dict():  # a Counter's own `update` would add
            undos.add(dict.clear, value)
            undos.add(dict.update, value, dict(value))
            return [*value, *value.values()]
        case list() | array():
            undos.add(setitem, value, _ALL, value[:])
        case deque():
            undos.add(deque.clear, value)
            undos.add(deque.extend, value, list(value))
        case set():
            undos.add(set.clear, value)
            undos.add(set.update, value, set(value))
        case np.ndarray() if value.dtype != object:
            if value.flags.writeable:
                undos.add(np.copyto, value, value.copy())
            return ()
        case Random():
            undos.add(Random.setstate, value, value.getstate())
            return ()
        case tuple() | frozenset():
            pass
        case MappingProxyType():
            return value.items()
        case MethodType():
            return [value.__self__]
        case partial():
            return [value.func, value.args, value.keywords]
        case _:  # an object of a generic class keeps its full type as an attribute
            return () if get_origin(value) else None
    return [*value]


class Checkpoint:
    """From now on, `root` and all that it reaches belong to this checkpoint alone."""

    def __init__(self, root: object) -> None:
        self._undos: dict[int, _Undos] = {}
        self._reporting: dict[tuple[type, bool], type] = {}
        self._used: list[object] = []
        waiting = [root]
        while waiting:
            if id(owner := waiting.pop()) not in self._undos:
                waiting += self._note(owner)
                self._used.append(owner)
        self._watch_used()

    def _note(self, owner: object) -> list[object]:
        """Returns the objects that it leads to."""
        kind: type = type(owner)
        slots = {name: getattr(owner, name) for name in _slots_of(kind)}
        undos = self._undos[id(owner)] = _Undos()
        undos.add_each(object.__setattr__, [owner] * len(slots), [*slots], [*slots.values()])
        held = [*slots.values(), *([vars(owner)] if hasattr(owner, "__dict__") else [])]
        others, seen = [], {}
        while held:
            held_kind: type = type(value := held.pop())
            if _is_constant(held_kind) or id(value) in seen:
                continue
            seen[id(value)] = value
            if (contents := _opened(value, undos)) is None:
                others.append(value)
            else:
                held += contents
        return others

    def _reporting_class(self, kind: type, reports_reads: bool) -> type:
        def reporting(access: Callable[..., object]) -> Callable[..., object]:
            def report(owner: object, *arguments: object) -> object:
                _SET_CLASS(owner, kind)
                self._used.append(owner)
                return access(owner, *arguments)

            return report

        accesses: dict[str, Callable[..., object]] = {
            "__setattr__": setattr,
            "__delattr__": delattr,
            "__reduce_ex__": kind.__reduce_ex__,  # a copy must not be of the subclass
            **({"__getattribute__": getattr} if reports_reads else {}),
        }
        hooks = {name: reporting(access) for name, access in accesses.items()}
        return type(kind)(kind.__name__, (kind,), {"__slots__": (), "__class__": kind, **hooks})

    def _watch_used(self) -> None:
        for owner in self._used:
            holds_containers = len(self._undos[id(owner)]) > 1  # the first is for its slots
            if (key := (type(owner), holds_containers)) not in self._reporting:
                self._reporting[key] = self._reporting_class(*key)
            _SET_CLASS(owner, self._reporting[key])
        self._used.clear()

    def roll_back(self) -> None:
        for owner in self._used:
            self._undos[id(owner)].make()
        self._watch_used()
