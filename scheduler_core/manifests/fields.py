"""Reads a plain value as a model, and words each fault for the person who wrote it."""

import dataclasses
import difflib
import pickle
from bisect import bisect
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from pydantic import TypeAdapter, ValidationError
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from scheduler_core.objects.affinity import PREFERRED, REQUIRED
from scheduler_core.objects.base import FieldError, Model, Path, words
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.selectors import LabelSelector

M = TypeVar("M", bound=Model)
Faults = list[tuple[Path, str]]

MOST_HINTS = 5
"""Of many names that are not found, only so many get a "did you mean", which is slow."""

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
_OTHER_POD_FIELDS = words(
    "automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks hostnameOverride "
    "imagePullSecrets os securityContext setHostnameAsFQDN shareProcessNamespace subdomain"
)
_MOST_COMPARED = 300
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


class _Typo(NamedTuple):
    meant: str

    def __str__(self) -> str:
        return f"is not a field; did you mean {self.meant}?"


class _Unknown(NamedTuple):
    """Only a warning, since a newer release may have the field."""

    key: str
    meant: str | None

    def __str__(self) -> str:
        advice = f"; did you mean {self.meant}?" if self.meant else ""
        return f"a pod's spec has no field {self.key}, so it is ignored{advice}"


_Found = list[tuple[Path, str | _Typo | _Unknown]]
_READ_BEFORE: dict[tuple[type[Model], bytes], Model] = {}
_MOST_KEPT, _LONGEST_KEPT = 4096, 2000
_ADAPTERS: dict[type[Model], TypeAdapter[Any]] = {}


def _model_in(hint: Any) -> type[Model] | None:
    if isinstance(hint, type) and issubclass(hint, Model):
        return hint
    if get_origin(hint) is dict:
        return None  # its keys are names that the user chose, not fields
    return next(filter(None, map(_model_in, get_args(hint))), None)


@cache
def written_fields(kind: type[Any]) -> dict[str, type[Model] | None]:
    """The fields under their written names, each with the model that it holds, if any."""
    hints = get_type_hints(kind, include_extras=True)
    fields = {}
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
    word, names = word.lower()[:100], sorted(by_lower_case)
    if len(names) > _MOST_COMPARED:  # each comparison is slow, so take its alphabetical neighbours
        start = max(bisect(names, word) - _MOST_COMPARED // 2, 0)
        names = names[start : start + _MOST_COMPARED]
    found = difflib.get_close_matches(word, names, 1, cutoff)
    jumbled = [each for each in names if len(each) == len(word) and sorted(each) == sorted(word)]
    return by_lower_case[(jumbled or found)[0]] if found else None


@lru_cache(maxsize=4096)
def _objection(kind: Any, key: str) -> str | _Typo | _Unknown | None:
    """What is wrong with an undeclared field; None if it can be passed over."""
    if kind.partial or key in kind.passed_over or (key in _ALWAYS_REAL and not kind.closed):
        return None
    if kind is PodSpec and key in _OTHER_POD_FIELDS:
        return None
    if key in HOMES and not kind.__name__.endswith("Status"):
        return f"does not go here; it belongs in {HOMES[key]}"
    if meant := closest(key, written_fields(kind), 0.7 if kind.closed else 0.86):
        return _Typo(meant)
    if kind is PodSpec:
        return _Unknown(key, closest(key, [*written_fields(kind), *_OTHER_POD_FIELDS], 0.65))
    if kind is LabelSelector:
        return "is not a field; labels go under matchLabels"
    return (
        f"is not a field; use {', '.join(written_fields(kind)) or 'none'}" if kind.closed else None
    )


_DEFAULT_IF_EMPTY = words(
    "podManagementPolicy concurrencyPolicy protocol type whenDeleted whenScaled schedulerName"
)
"""Charts write "" for these, and the API server then fills in the default."""


def _prune(kind: Any, raw: Any, path: Path, faults: _Found) -> Any:
    """Keep the declared fields that are not null, as the API server does, and judge the rest."""
    if type(raw) is list:
        items = [
            _prune(kind, item, (*path, n), faults)
            for n, item in enumerate(raw)
            if type(item) is dict
        ]
        if len(items) < len(raw):
            items += [item for item in raw if type(item) is not dict and item is not None]
        return items
    if type(raw) is not dict:
        return raw
    return _read_once(kind, raw, path, faults) if kind.repeats else _pruned(kind, raw, path, faults)


def _read_once(kind: Any, raw: dict[Any, Any], path: Path, faults: _Found) -> object:
    """The model itself. One with a fault is only pruned, so that its parent reports the fault."""
    key = kind, pickle.dumps([*raw, *map(raw.get, written_fields(kind))])
    if known := _READ_BEFORE.get(key):
        return known
    count = len(faults)
    pruned = _pruned(kind, raw, path, faults)
    if len(faults) > count or len(key[1]) > _LONGEST_KEPT:
        return pruned
    if len(_READ_BEFORE) >= _MOST_KEPT:
        _READ_BEFORE.clear()
    try:
        return _READ_BEFORE.setdefault(key, adapter(kind).validate_python(pruned))
    except ValidationError:
        return pruned


def _pruned(kind: Any, raw: dict[Any, Any], path: Path, faults: _Found) -> dict[Any, Any]:
    fields, kept = written_fields(kind), {}
    for key, value in raw.items():
        if key not in fields:
            if objection := _objection(kind, key):
                faults.append(((*path, key), objection))
        elif value is not None and not (value == "" and key in _DEFAULT_IF_EMPTY):
            if inner := fields[key]:
                value = _prune(inner, value, (*path, key), faults)
            elif type(value) is float and value.is_integer():
                value = int(value)
            kept[key] = value
    return kept


def is_mistake(kind: type, key: str) -> bool:
    """Whether `read` refuses this undeclared field."""
    return isinstance(_objection(kind, key), str | _Typo)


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


def read(
    kind: type[M], raw: object, path: Path, faults: Faults, warnings: Faults | None = None
) -> M | None:
    """The model, or None once its faults are added to `faults`."""
    found: _Found = []
    value = None
    pruned = _prune(kind, raw, path, found)
    if warnings is not None:
        warnings += [(where, str(each)) for where, each in found if isinstance(each, _Unknown)]
    found = [fault for fault in found if not isinstance(fault[1], _Unknown)]
    try:
        value = adapter(kind).validate_python(pruned)
    except ValidationError as error:
        # A misspelt field is missing too, and one message says it best.
        named = {(where[:-1], each.meant) for where, each in found if isinstance(each, _Typo)}
        for where, message in map(_worded, error.errors()):
            if not where or (path + where[:-1], where[-1]) not in named:
                found.append((path + where, message))
    faults += [(where, str(each)) for where, each in found]
    return None if found else value
