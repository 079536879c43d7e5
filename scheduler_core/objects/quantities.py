"""Resource quantities, such as `250m` and `16Gi`."""

import math
import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Annotated

from pydantic import PlainValidator

from scheduler_core.objects.base import FieldError, FrozenMap

CPU, MEMORY, PODS, EPHEMERAL_STORAGE = "cpu", "memory", "pods", "ephemeral-storage"
MEBIBYTE = 2**20

_BINARY = {f"{letter}i": 1024 ** (power + 1) for power, letter in enumerate("KMGTPE")}
_DECIMAL = {letter: 1000 ** (power + 1) for power, letter in enumerate("kMGTPE")}
_FRACTIONS = {letter: Fraction(1, 1000 ** (power + 1)) for power, letter in enumerate("mun")}
_SUFFIXES: dict[str, int | Fraction] = {"": 1, **_BINARY, **_DECIMAL, **_FRACTIONS}
_QUANTITY = re.compile(
    r"([+-]?(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,2})?)([A-Za-z]*)"
)


@lru_cache(maxsize=4096)
def parse_quantity(text: str) -> int:
    """The amount in thousandths of its unit, rounded up as the API server does."""
    match = _QUANTITY.fullmatch(text.strip())
    if not match or match[2] not in _SUFFIXES:
        raise ValueError(f'"{text}" is not a quantity; write it like 250m, 1.5, 128Mi or 2G')
    amount = Fraction(match[1]) * _SUFFIXES[match[2]]
    if amount < 0:
        raise ValueError(f'"{text}" is negative')
    return min(math.ceil(amount * 1000), (2**63 - 1) * 1000)


def _resource_list(raw: object) -> FrozenMap[int]:
    if not isinstance(raw, dict):
        raise ValueError("must be a mapping, such as {cpu: 250m, memory: 128Mi}")
    amounts = FrozenMap[int]()
    for name, value in raw.items():
        try:
            amounts[name] = 0 if value is None else parse_quantity(str(value))
        except ValueError as error:
            raise FieldError(str(error), name) from None
    return amounts


ResourceList = Annotated[FrozenMap[int], PlainValidator(_resource_list)]
"""Amounts by resource name, in thousandths."""

Quantity = Annotated[int, PlainValidator(lambda raw: parse_quantity(str(raw)))]
"""In thousandths."""

NO_RESOURCES = FrozenMap[int]()


def in_scheduler_units(amounts: Mapping[str, int]) -> dict[str, int]:
    """Millicores for CPU; whole bytes or pieces, rounded up, for the rest."""
    return {name: milli if name == CPU else -(-milli // 1000) for name, milli in amounts.items()}


def is_extended(resource: str) -> bool:
    return "/" in resource and "kubernetes.io/" not in resource


def format_amount(resource: str, amount: float) -> str:
    """An amount in scheduler units, as a person would write it."""
    whole = int(amount)
    if resource == CPU:
        return f"{whole}m" if whole % 1000 else str(whole // 1000)
    if resource in (MEMORY, EPHEMERAL_STORAGE) or resource.startswith("hugepages-"):
        for suffix, size in reversed(_BINARY.items()):
            if abs(whole) >= size:
                return f"{round(whole / size, 2):g}{suffix}"
    return str(whole)
