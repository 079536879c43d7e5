"""Finds what a selector may match, and the selectors that may match some labels, without a scan.

A selector that needs app=web can only match what has that label, so it is filed under that one
*anchor*. The namespace serves as one more label. Callers check the few candidates in full.
"""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Generic, NamedTuple, TypeVar

from scheduler_core.cluster.copying import Growing
from scheduler_core.objects.selectors import LabelSelector

T = TypeVar("T")

Anchor = tuple[str, str]
_NAMESPACE = "/namespace"  # no label's key starts with a slash
_EVERYTHING: Anchor = ("", "")


class Scope(NamedTuple):
    """A selector, and the namespaces that it looks in: those listed, and those selected."""

    selector: LabelSelector | None
    namespaces: tuple[str, ...]
    namespace_selector: LabelSelector | None = None

    def anchor_choices(self) -> Iterator[list[Anchor]]:
        """Lists of anchors. Whatever is in the scope has one anchor of each list."""
        if self.selector is None:
            yield []
            return
        for pair in self.selector.match_labels.items():
            yield [pair]
        for each in self.selector.match_expressions:
            if each.operator == "In":
                yield [(each.key, value) for value in dict.fromkeys(each.values)]
        if self.namespace_selector is None:
            yield [(_NAMESPACE, name) for name in dict.fromkeys(self.namespaces)]
        else:
            yield [_EVERYTHING]


def _anchors_of(namespace: str, labels: Mapping[str, str]) -> list[Anchor]:
    return [*labels.items(), (_NAMESPACE, namespace), _EVERYTHING]


class _Index(Growing, Generic[T]):
    def __init__(self) -> None:
        self._filed: dict[Anchor, list[T]] = {}
        self._filings: list[list[T]] = []
        """The list that each filing went into."""

    def size(self) -> int:
        return len(self._filings)

    def shrink_to(self, size: int) -> None:
        while len(self._filings) > size:
            (items := self._filings.pop()).pop()
            if not items:  # that filing made the list, so it is the latest
                self._filed.popitem()

    def contents(self) -> Iterator[object]:
        return chain.from_iterable(self._filed.values())

    def _file(self, anchors: list[Anchor], item: T) -> None:
        for anchor in anchors:
            (items := self._filed.setdefault(anchor, [])).append(item)
            self._filings.append(items)

    def _under(self, anchors: list[Anchor]) -> list[T]:
        return [item for anchor in anchors for item in self._filed.get(anchor, ())]

    def _rarest(self, scope: Scope) -> list[Anchor]:
        best: list[Anchor] = []
        fewest = None
        for anchors in scope.anchor_choices():
            size = sum([len(self._filed.get(anchor, ())) for anchor in anchors])
            if fewest is None or size < fewest:
                best, fewest = anchors, size
            if size <= 1:
                break
        return best


class SelectorIndex(_Index[T]):
    def add(self, scope: Scope, item: T) -> None:
        self._file(self._rarest(scope), item)

    def candidates(self, namespace: str, labels: Mapping[str, str]) -> list[T]:
        return self._under(_anchors_of(namespace, labels)) if self._filed else []


class LabelIndex(_Index[T]):
    def add(self, namespace: str, labels: Mapping[str, str], item: T) -> None:
        self._file(_anchors_of(namespace, labels), item)

    def candidates(self, scope: Scope) -> list[T]:
        return self._under(self._rarest(scope))
