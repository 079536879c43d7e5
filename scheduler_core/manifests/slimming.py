"""Cuts a dump down to its placement fields."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from types import GeneratorType
from typing import Any

import yaml

from scheduler_core.manifests.documents import split
from scheduler_core.manifests.old_versions import Raw, mapping
from scheduler_core.manifests.problems import InputError
from scheduler_core.manifests.read_fields import Cutter
from scheduler_core.manifests.syntax import parse_lazily
from scheduler_core.manifests.tidy import decode, tidy
from scheduler_core.manifests.yaml_values import plain_scalar

READABLE_OBJECTS = 1000
"""A dump with more objects gets one line of JSON for each, which loads much faster."""
_HEADER = re.compile(
    r"^# [\d,]+ objects, cut down to the fields that bear on placement\.$"
    r"(\n# Left out: (\d+ ([A-Z][A-Za-z0-9]*|without a kind)(, |\.$))+$)?",
    re.MULTILINE,
)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: Any, text: str) -> Any:
    style = '"' if text and plain_scalar(text) != text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Dumper.add_representer(str, _text)


def _objects(raw: Any, kind: str = "", depth: int = 0) -> Iterator[Raw]:
    if isinstance(raw, list | GeneratorType) and depth < 10:
        for item in raw:
            yield from _objects(item, kind, depth + 1)
    elif isinstance(raw, dict):
        kind = str(raw.get("kind") or kind)
        if kind.endswith("List") and "items" in raw:
            yield from _objects(raw["items"], kind.removesuffix("List"), depth + 1)
        else:
            yield {"apiVersion": raw.get("apiVersion", "v1"), "kind": kind} | raw


def objects_in(text: str) -> Iterator[Raw]:
    """The stream's objects as plain values, those in lists included."""
    for document in split(text):
        try:
            yield from _objects(parse_lazily(document.text)[0])
        except InputError as error:
            raise InputError(document.shifted(error.problems)) from None


def is_dumped(raw: Raw) -> bool:
    return bool(mapping(raw.get("metadata")).get("creationTimestamp"))


def _slim_pod(pod: Raw) -> None:
    spec, status = mapping(pod.get("spec")), mapping(pod.get("status"))
    if isinstance(volumes := spec.get("volumes"), list):
        spec["volumes"] = [each for each in volumes if len(mapping(each)) != 1]
    if isinstance(conditions := status.get("conditions"), list):
        status["conditions"] = [each for each in conditions if mapping(each).get("type") == "Ready"]
    for key in ("containerStatuses", "initContainerStatuses"):
        if isinstance(found := status.get(key), list):
            quiet = ({"restartCount": 0}, {"restartCount": 0, "state": {}})
            status[key] = [each for each in found if each not in quiet]


def _slim(raw: Raw) -> Raw | None:
    if (
        raw["kind"] == "ReplicaSet"
        and is_dumped(raw)
        and not mapping(raw.get("spec")).get("replicas", 1)
    ):
        return None  # an old revision
    small: Raw = Cutter(drops_empty=True).anything(raw)
    if small.keys() <= {"apiVersion", "kind"}:
        return None
    if not is_dumped(raw):
        return raw  # somebody wrote it, and may want to apply it
    if raw["kind"] == "Pod":
        _slim_pod(small)
    # By this it is still known to come from a dump.
    stamp = {k: v for k, v in raw["metadata"].items() if k in ("name", "creationTimestamp")}
    return small | {"metadata": stamp | small.get("metadata", {})}


def readable(value: object) -> str:
    """As YAML, in the style of kubectl."""
    text: str = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return text


def slim(source: str | bytes) -> str:
    """One document for each object, with only the fields that bear on placement."""
    text, _ = tidy(decode(source)[0])
    kept, dropped = [], Counter[str]()
    for raw in objects_in(text):
        if small := _slim(raw):
            kept.append(small)
        else:
            dropped[raw["kind"] or "without a kind"] += 1
    if not kept:
        raise InputError.at(None, "this holds no object that bears on placement")
    if len(kept) > READABLE_OBJECTS:
        documents = [json.dumps(each, separators=(",", ":")) + "\n" for each in kept]
    else:
        options: dict[str, Any] = {"sort_keys": False, "default_flow_style": None, "width": 200}
        documents = [yaml.dump(each, Dumper=_Dumper, **options) for each in kept]
    left_out = ", ".join(
        f"{count} {' '.join(kind.split())}" for kind, count in sorted(dropped.items())
    )
    header = f"# {len(kept):,} objects, cut down to the fields that bear on placement.\n"
    return "---\n".join([header + (f"# Left out: {left_out}.\n" if left_out else ""), *documents])


def header_lines(text: str) -> frozenset[str]:
    """The comments that `slim` wrote into the text. They hold only numbers and kinds."""
    return frozenset(line for found in _HEADER.finditer(text) for line in found[0].split("\n"))
