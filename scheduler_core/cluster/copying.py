"""Containers that make copies of a run, and taking a run back, cheap."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Memo(dict[Hashable, Any]):
    """Answers that stay true. When their source changes, its owner starts a new memo.

    So copies of a run share a memo, and what one trial has worked out serves the next.
    """

    __slots__ = ()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A snapshot leaves out what can be worked out again."""
        return Memo, ()


class Growing:
    """Nothing in it is ever changed or removed, so to take it back is to drop the latest."""

    __slots__ = ()

    def size(self) -> int:
        raise NotImplementedError

    def shrink_to(self, size: int) -> None:
        raise NotImplementedError

    def contents(self) -> Iterable[object]:
        raise NotImplementedError


class GrowingDict(dict[K, V], Growing):
    __slots__ = ()

    def size(self) -> int:
        return len(self)

    def shrink_to(self, size: int) -> None:
        while len(self) > size:
            self.popitem()

    def contents(self) -> Iterable[object]:
        return [*self, *self.values()]
