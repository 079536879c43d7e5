"""Which part of the text a form edits."""

import json
from typing import NamedTuple

from pydantic import TypeAdapter

from scheduler_core.objects.base import Origin, Path

NEW = 10**9
"""As a position in a list: one more item."""

_WRITTEN = TypeAdapter(tuple[int | None, Path, Path])


class Target(NamedTuple):
    origin: Origin | None = None
    """Of the object; None for one that is yet to be written."""
    path: Path = ()
    """Within the object."""

    @classmethod
    def parse(cls, text: str) -> "Target":
        """Raises ValueError."""
        document, outer, inner = _WRITTEN.validate_json(text)
        return cls(None if document is None else Origin(document, outer), inner)

    def __str__(self) -> str:
        document, outer = (self.origin.document, self.origin.path) if self.origin else (None, ())
        return json.dumps([document, outer, self.path])

    def below(self, *path: str | int) -> "Target":
        return Target(self.origin, self.path + path)

    @property
    def is_new(self) -> bool:
        return self.origin is None or NEW in self.path
