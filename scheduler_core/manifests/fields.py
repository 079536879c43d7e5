"""Reads a plain value as a model, and words each fault for the person who wrote it."""

import dataclasses
import difflib
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, TypeVar, cast, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from scheduler_core.objects.affinity import PREFERRED, REQUIRED
from scheduler_core.objects.base import FieldError, Model, Path
from scheduler_core.objects.selectors import LabelSelector

M = TypeVar("M", bound=Model)
Faults = list[tuple[Path, str]]

_POD_SPEC = "the pod's spec, beside containers (spec.template.spec in a workload)"
HOMES = {
    **dict.fromkeys(("nodeSelector", "nodeName", "affinity", "tolerations"), _POD_SPEC),
    **dict.fromkeys(("topologySpreadConstraints", "priorityClassName", "schedulerName"), _POD_SPEC),
    **dict.fromkeys(
        ("nodeAffinity", "podAffinity", "podAntiAffinity"), f"affinity, in {_POD_SPEC}"
    ),
    **dict.fromkeys((REQUIRED, PREFERRED), "nodeAffinity, podAffinity or podAntiAffinity"),
    **dict.fromkeys(("maxSkew", "whenUnsatisfiable"), "an item of topologySpreadConstraints"),
    **dict.fromkeys(("requests", "limits"), "a container's resources"),
    "resources": "a container",
    "containers": "the pod's spec (spec.template.spec in a workload)",
    "replicas": "the spec of a Deployment, StatefulSet or ReplicaSet",
    "taints": "a Node's spec",
}
"""Where each placement field belongs, for when it turns up elsewhere."""

_ALWAYS_REAL = {"apiVersion", "kind", "metadata", "spec", "status"}
_INTERNAL = {"arguments"}
_EXPECTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "string_type": "text",
    "tuple_type": "a list, with a dash before each item",
    "dict_type": "a mapping",
    "dataclass_type": "a mapping",
}


_FIELDS: dict[type[Model], dict[str, type[Model] | None]] = {}
_ADAPTERS: dict[type[Model], TypeAdapter[Any]] = {}


def _model_in(hint: Any) -> type[Model] | None:
    if isinstance(hint, type) and issubclass(hint, Model):
        return hint
    return next(filter(None, map(_model_in, get_args(hint))), None)


def _fields(kind: type[Any]) -> dict[str, type[Model] | None]:
    """The fields under their written names, each with the model that it holds, if any."""
    if kind in _FIELDS:
        return _FIELDS[kind]
    hints = get_type_hints(kind, include_extras=True)
    fields = _FIELDS[kind] = {}
    for field in dataclasses.fields(kind):
        if field.name not in _INTERNAL:
            hint = hints[field.name]
            aliases = [each.alias for each in get_args(hint) if isinstance(each, FieldInfo)]
            fields[next(filter(None, aliases), to_camel(field.name))] = _model_in(hint)
    return fields


def adapter(kind: type[M]) -> TypeAdapter[M]:
    if kind not in _ADAPTERS:
        _ADAPTERS[kind] = TypeAdapter(kind)
    return _ADAPTERS[kind]


def closest(word: str, options: Any, cutoff: float = 0.6) -> str | None:
    by_lower_case: dict[str, str] = {option.lower(): option for option in options}
    found = difflib.get_close_matches(word.lower()[:100], sorted(by_lower_case), 1, cutoff)
    jumbled = [each for each in sorted(by_lower_case) if sorted(each) == sorted(word.lower())]
    return by_lower_case[(jumbled or found)[0]] if found else None


@lru_cache(maxsize=4096)
def _objection(kind: type[Model], key: str) -> str | None:
    """What is wrong with an undeclared field; None if it can be passed over."""
    if key in kind.passed_over or (key in _ALWAYS_REAL and not kind.closed):
        return None
    if key in HOMES and not kind.__name__.endswith("Status"):
        return f"does not go here; it belongs in {HOMES[key]}"
    if meant := closest(key, _fields(kind), 0.7 if kind.closed else 0.86):
        return f"is not a field; did you mean {meant}?"
    if kind is LabelSelector:
        return "is not a field; labels go under matchLabels"
    return f"is not a field; use {', '.join(_fields(kind)) or 'none'}" if kind.closed else None


def _prune(kind: type[Model], raw: Any, path: Path, faults: Faults) -> Any:
    """Keep the declared fields that are not null, as the API server does, and judge the rest."""
    if type(raw) is list:
        items = enumerate(raw)
        return [
            _prune(kind, item, (*path, n), faults) for n, item in items if type(item) is dict
        ] + [item for item in raw if type(item) is not dict and item is not None]
    if type(raw) is not dict:
        return raw
    fields, kept = _fields(kind), {}
    for key, value in raw.items():
        if key not in fields:
            if objection := _objection(cast(Hashable, kind), key):
                faults.append(((*path, key), objection))
        elif value is not None:
            if inner := fields[key]:
                value = _prune(inner, value, (*path, key), faults)
            elif type(value) is float and value.is_integer():
                value = int(value)
            kept[key] = value
    return kept


def declared(kind: type[Model], raw: dict[str, Any]) -> dict[str, Any] | None:
    """Only the fields that the model reads; None if one of the others is a mistake."""
    faults: Faults = []
    kept: dict[str, Any] = _prune(kind, raw, (), faults)
    return None if faults else kept


def _describe(value: object) -> str:
    if isinstance(value, dict | list):
        return "a mapping" if isinstance(value, dict) else "a list"
    return f'the text "{value[:60]}"' if isinstance(value, str) else str(value).lower()


def _worded(error: ErrorDetails) -> tuple[Path, str]:
    path = tuple(part for part in error["loc"] if part != "[key]")
    context, kind = error.get("ctx", {}), error["type"]
    if isinstance(cause := context.get("error"), ValueError):
        return path + (cause.path if isinstance(cause, FieldError) else ()), str(cause)
    if kind == "missing":
        return path, "is missing"
    if kind == "too_short":
        return path, "must not be empty"
    if kind == "literal_error":
        options = context["expected"].replace(" or ''", "").replace("'", "")
        return path, f"must be one of {options}, not {_describe(error['input'])}"
    if kind in _EXPECTED:
        advice = "; put it in quotes" if kind == "string_type" else ""
        return path, f"must be {_EXPECTED[kind]}, not {_describe(error['input'])}{advice}"
    return path, error["msg"].replace("Input should", "must")


def read(kind: type[M], raw: object, path: Path, faults: Faults) -> M | None:
    """The model, or None once its faults are added to `faults`."""
    found: Faults = []
    value = None
    pruned = _prune(kind, raw, path, found)
    try:
        value = adapter(kind).validate_python(pruned)
    except ValidationError as error:
        # A misspelt field is missing too, and one message says it best.
        named = {(where[:-1], message.rpartition(" ")[2].rstrip("?")) for where, message in found}
        for where, message in map(_worded, error.errors()):
            if not where or (path + where[:-1], where[-1]) not in named:
                found.append((path + where, message))
    faults += found
    return None if found else value
