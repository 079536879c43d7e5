"""Cuts a stream down: a dump to its placement fields, or a scenario to what kubectl can apply."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import yaml

from scheduler_core.manifests.contents import EMBEDDED_CONFIG
from scheduler_core.manifests.documents import split, value_of
from scheduler_core.manifests.fields import declared
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.old_versions import Raw, mapping, with_selector
from scheduler_core.manifests.problems import InputError
from scheduler_core.manifests.tidy import decode, tidy
from scheduler_core.manifests.yaml_values import plain_scalar
from scheduler_core.objects.kinds import KINDS

READABLE_OBJECTS = 300
"""A dump with more objects gets one line of JSON for each, which is much faster to read."""

_SETTINGS = ("Scenario", "KubeSchedulerConfiguration", "DeschedulerPolicy")
_ANNOTATIONS_READ = (
    "placement.playground/",
    "descheduler.alpha.kubernetes.io/",
    "controller.kubernetes.io/pod-deletion-cost",
    "kubernetes.io/config.mirror",
    "kubernetes.io/config.source",
    "storageclass.",
    "karpenter.sh/do-not-",
    "cluster-autoscaler.kubernetes.io/",
)
_MEANINGFUL_WHEN_EMPTY = {
    "labelSelector", "namespaceSelector", "selector", "emptyDir", "hostPath", "podFailurePolicy",
}  # fmt: skip


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def _text(dumper: Any, text: str) -> Any:
    style = '"' if text and plain_scalar(text) != text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style=style)


_Dumper.add_representer(str, _text)


def _objects(raw: Any, kind: str = "", depth: int = 0) -> Iterator[Raw]:
    if isinstance(raw, list) and depth < 10:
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
        yield from _objects(value_of(document))


def _without_clutter(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_clutter(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        if key == "annotations":
            item = {k: v for k, v in mapping(item).items() if k.startswith(_ANNOTATIONS_READ)}
        else:
            item = _without_clutter(item)
        if item not in ({}, []) or key in _MEANINGFUL_WHEN_EMPTY:
            kept[key] = item
    return kept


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
    kind = raw["kind"]
    if kind in _SETTINGS:
        return raw
    if kind == "ConfigMap":
        data = mapping(raw.get("data")).items()
        configs = {key: text for key, text in data if EMBEDDED_CONFIG.search(str(text))}
        name = {"name": mapping(raw.get("metadata")).get("name")}
        return (
            {"apiVersion": "v1", "kind": kind, "metadata": name, "data": configs}
            if configs
            else None
        )
    if kind not in KINDS:
        return None
    if kind in ("NodePool", "Provisioner"):  # few, and an empty list of budgets has a meaning
        name = {"name": mapping(raw.get("metadata")).get("name")}
        return {key: raw[key] for key in ("apiVersion", "kind", "spec") if key in raw} | {
            "metadata": name
        }
    if not mapping(raw.get("metadata")).get("creationTimestamp"):
        return raw  # somebody wrote it, and may want to apply it
    if kind == "ReplicaSet" and mapping(raw.get("spec")).get("replicas") == 0:
        return None  # an old revision
    slim = declared(KINDS[kind], with_selector(raw) if kind == "ReplicationController" else raw)
    if slim is None:
        return raw  # `load` will name its fault
    if kind == "ReplicationController":
        slim["spec"]["selector"] = slim["spec"]["selector"].get("matchLabels")
    if kind == "Pod":
        _slim_pod(slim)
    return {"apiVersion": raw["apiVersion"], "kind": kind, **_without_clutter(slim)}


def slim(source: str | bytes) -> str:
    """One document for each object, with only the fields that bear on placement."""
    text, _ = tidy(decode(source)[0])
    kept, dropped = [], Counter[str]()
    with collection_paused():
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


def manifests_only(source: str) -> str:
    """The documents as written, but for those that describe the cluster or the playground."""
    kept = []
    for document in split(tidy(source)[0]):
        objects = list(objects_in(document.text))
        wanted = [each for each in objects if each["kind"] not in (*_SETTINGS, "Node", "CSINode")]
        if wanted and len(wanted) == len(objects):
            kept.append(document.text.strip("\n") + "\n")
        else:
            kept += [yaml.dump(each, Dumper=_Dumper, sort_keys=False) for each in wanted]
    return "---\n".join(kept)
