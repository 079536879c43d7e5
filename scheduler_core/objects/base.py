"""What all objects share: how they are declared, and how they report a bad field."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, TypeVar, dataclass_transform

from pydantic import AfterValidator, ConfigDict, Field, Strict
from pydantic.alias_generators import to_camel

T = TypeVar("T")

Path = tuple[str | int, ...]
"""Where a value stands in a document, as the keys and list positions that lead to it."""

Int = Annotated[int, Strict(), Field(ge=-(2**63), lt=2**63)]
Count = Annotated[int, Strict(), Field(ge=0, lt=2**63)]
Positive = Annotated[int, Strict(), Field(ge=1, lt=2**31)]
Seconds = Annotated[Count, AfterValidator(lambda seconds: min(seconds, 2**31 - 1))]
"""More is valid, but 68 years is as good as for ever."""
Flag = Annotated[bool, Strict()]


class FieldError(ValueError):
    """A fault at `path`, below the value that is being validated."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path: Path = path


class Model:
    """Base of everything that is read from a manifest, where its fields are in camelCase."""

    __pydantic_config__: ClassVar[ConfigDict] = ConfigDict(alias_generator=to_camel)

    closed: ClassVar[bool] = False
    """All its real fields are declared or listed in `passed_over`, so any other is a mistake."""

    partial: ClassVar[bool] = False
    """Few of its real fields are declared, so no other is taken for a mistake."""

    repeats: ClassVar[bool] = False
    """A dump has it many times over with the same fields, so it is read once, and shared."""

    passed_over: ClassVar[frozenset[str]] = frozenset()
    """Real fields that do not affect placement, and must not be taken for misspellings."""


class Key(Model):
    """A model that is often a key of a dictionary. It works out its hash only once."""

    __slots__ = ("_hash",)

    def __getstate__(self) -> dict[str, object]:
        """Without the hash, which differs from process to process."""
        return self.__dict__


def _kept(hash_of_fields: Callable[[Key], int]) -> Callable[[Key], int]:
    def kept_hash(self: Key) -> int:
        if (known := getattr(self, "_hash", None)) is None:
            object.__setattr__(self, "_hash", known := hash_of_fields(self))
        return known

    return kept_hash


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
def model(cls: type[T]) -> type[T]:
    made: Any = dataclass(frozen=True, kw_only=True)(cls)
    if issubclass(cls, Key):
        made.__hash__ = _kept(made.__hash__)
    return cls


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class FrozenMap(dict[str, T]):
    """A dictionary that is never changed once built, so that objects holding one can be keys."""

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


@dataclass(frozen=True)
class Origin:
    """Where something stands in the scenario's text."""

    document: int
    path: Path = ()

    def below(self, *path: str | int) -> "Origin":
        return Origin(self.document, self.path + path)
