"""Cuts an object down to what the simulation reads, which is what its model declares."""

import dataclasses
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any, cast

from pydantic.alias_generators import to_camel

from scheduler_core.manifests.contents import EMBEDDED_CONFIG
from scheduler_core.manifests.fields import is_mistake, written_fields
from scheduler_core.manifests.hooks import HOOK_ANNOTATIONS
from scheduler_core.manifests.old_versions import V1ALPHA1_FIELDS, Raw, mapping
from scheduler_core.objects.base import Model, Path
from scheduler_core.objects.descheduler_policy import DeschedulerPolicy
from scheduler_core.objects.eksctl import ClusterConfig
from scheduler_core.objects.kinds import BY_MANIFEST_KIND, kind_of
from scheduler_core.objects.meta import Metadata
from scheduler_core.objects.node_pools import NodeClaimTemplate, ProvisionerSpec
from scheduler_core.objects.plugin_config import Configured
from scheduler_core.objects.scheduler_config import KubeSchedulerConfiguration
from scheduler_core.objects.settings import is_own_course
from scheduler_core.objects.unchecked import unchecked_of

# Annotations are free-form, so no model declares them. These are the starts of their keys.
ANNOTATIONS_READ = (
    "placement.playground/",
    "descheduler.alpha.kubernetes.io/",
    "controller.kubernetes.io/pod-deletion-cost",
    "kubernetes.io/config.mirror",
    "kubernetes.io/config.source",
    "storageclass.kubernetes.io/is-default-class",
    "storageclass.beta.kubernetes.io/is-default-class",
    "volume.beta.kubernetes.io/storage-class",
    "karpenter.sh/do-not-",
    "cluster-autoscaler.kubernetes.io/",
    "autoscaling.keda.sh/paused",
    "deployment.kubernetes.io/revision",
    *HOOK_ANNOTATIONS,
)
CONFIGS: dict[str, type[Model]] = {
    each.__name__: each for each in (KubeSchedulerConfiguration, DeschedulerPolicy, ClusterConfig)
}
OWN_KINDS = ("Scenario", "Lesson", "Course")
LEFT_OUT = "left-out"

_SPELLINGS = {
    each.lower(): each for each in (*BY_MANIFEST_KIND, *CONFIGS, *OWN_KINDS, "ConfigMap", "Secret")
}
_HEAD = ("apiVersion", "kind")


@cache
def _empty_by_default(kind: type[Any]) -> frozenset[str]:
    """The fields that mean the same when they are empty and when they are left out."""
    fields = dataclasses.fields(kind)
    empty = (f for f in fields if f.default in ((), {}) or isinstance(f.default, Model))
    return frozenset(to_camel(each.name) for each in empty)


def _hint(path: Path, value: Any) -> Any:
    """A stand-in for the field that shows that an unchecked object runs pods."""
    if not path:
        return value if type(value) is int else LEFT_OUT
    if path in (("requests",), ("limits",)):
        return {path[0]: {"cpu": LEFT_OUT}}
    inner = _hint(path[1:], value[path[0]])
    return [inner] if isinstance(path[0], int) else {path[0]: inner}


@dataclasses.dataclass
class Cutter:
    """The keys of misspelt fields stay, so that `load` names them."""

    goes: Callable[[Path, Any], bool] = lambda path, value: True
    """Is told of each field that is not read, and may keep it."""
    embedded: Callable[[Path, str], str] = lambda path, text: text
    """Cuts a configuration that a ConfigMap holds as text."""
    file: Callable[[Path, Any], Any] = lambda path, text: text
    """Cuts a file that a Scenario keeps."""
    finish: Callable[[type[Model], Raw, Raw], Raw] = lambda kind, whole, cut: cut
    drops_empty: bool = False

    def anything(self, raw: Any, path: Path = (), implied_kind: str = "") -> Any:
        """An object, or a list of them."""
        if isinstance(raw, list):
            return [self.anything(each, (*path, n), implied_kind) for n, each in enumerate(raw)]
        if not isinstance(raw, dict):
            return raw
        kind = str(raw.get("kind") or implied_kind)
        kind = _SPELLINGS.get(kind.lower(), kind)
        if kind.endswith("List") and "items" in raw:
            items = self.anything(raw["items"], (*path, "items"), kind.removesuffix("List"))
            return self._only(raw, path, *_HEAD, "items") | {"items": items}
        if model := kind_of(raw | {"kind": kind}) or CONFIGS.get(kind):
            return self.finish(model, raw, self._model(model, raw, path, *_HEAD))
        if kind in OWN_KINDS and (kind != "Course" or is_own_course(raw)):
            own = self._only(raw, path, *_HEAD, "metadata", "spec")
            spec = {"spec": self._own(raw["spec"], (*path, "spec"))} if "spec" in raw else {}
            return self._named(own, path) | spec
        return self._other(raw, path, kind)

    def _only(self, raw: Raw, path: Path, *keys: str) -> Raw:
        return {k: v for k, v in raw.items() if k in keys or not self.goes((*path, k), v)}

    def _named(self, raw: Raw, path: Path) -> Raw:
        if not isinstance(metadata := raw.get("metadata"), dict):
            return raw
        return raw | {"metadata": self._only(metadata, (*path, "metadata"), "name", "namespace")}

    def _own(self, value: Any, path: Path) -> Any:
        """All of the playground's own kinds is read, but for their manifests and files."""
        if path[-3:-1] == ("spec", "files"):
            return self.file(path, value)
        if path[-1] in ("apply", "patches"):
            return self.anything(value, path)
        if isinstance(value, dict):
            return {key: self._own(each, (*path, key)) for key, each in value.items()}
        if isinstance(value, list):
            return [self._own(each, (*path, n)) for n, each in enumerate(value)]
        return value

    def _other(self, raw: Raw, path: Path, kind: str) -> Raw:
        data = mapping(raw.get("data")) if kind == "ConfigMap" else {}
        if keys := [key for key, text in data.items() if EMBEDDED_CONFIG.search(str(text))]:
            configs = {key: self.embedded((*path, "data", key), str(data[key])) for key in keys}
            kept = self._only(raw, path, *_HEAD, "data")
            return kept | {"data": self._only(data, (*path, "data"), *keys) | configs}
        if found := unchecked_of(raw | {"kind": kind}):
            kept = self._named(self._only(raw, path, *_HEAD, "metadata", "spec"), path)
            hint = _hint(found.field, raw["spec"]) if found.field else {}
            is_cut = raw.get("spec", hint) != hint and self.goes((*path, "spec"), raw["spec"])
            return kept | {"spec": hint} if is_cut else kept
        head = {key: raw[key] for key in _HEAD if key in raw}
        return head if head != raw and self.goes(path, raw | {"kind": kind}) else raw

    def _model(self, kind: Any, raw: Any, path: Path, *also: str) -> Any:
        if isinstance(raw, list):
            return [self._model(kind, each, (*path, n)) for n, each in enumerate(raw)]
        if not isinstance(raw, dict):
            return raw
        fields, kept = written_fields(kind), {}
        if kind is DeschedulerPolicy:
            also += V1ALPHA1_FIELDS
        if kind is Metadata and "name" not in raw:
            also += ("generateName",)
        for key, value in raw.items():
            at = (*path, key)
            if key == "pluginConfig" and issubclass(kind, Configured) and isinstance(value, list):
                value = [self._plugin(kind, each, (*at, n)) for n, each in enumerate(value)]
            elif inner := fields.get(key):
                # Any change to the annotations of a pool's nodes is drift.
                whole = ("annotations",) if kind is NodeClaimTemplate else ()
                value = self._model(inner, value, at, *whole)
            elif key in also or (kind is ProvisionerSpec and key in fields):
                pass
            elif key == "annotations" and key in fields and isinstance(value, dict):
                value = self._only(value, at, *(k for k in value if k.startswith(ANNOTATIONS_READ)))
                if raw[key] and not value:
                    continue
            elif key not in fields and is_mistake(kind, key):
                value = (
                    LEFT_OUT if isinstance(value, dict | list) and self.goes(at, value) else value
                )
            elif key not in fields and self.goes(at, value):
                continue
            is_empty = value is None or (
                value in ({}, []) and key in _empty_by_default(cast(Hashable, kind))
            )
            if not (self.drops_empty and is_empty):
                kept[key] = value
        return kept

    def _plugin(self, profile: type[Configured], config: Any, path: Path) -> Any:
        if not isinstance(config, dict):
            return config
        kind = dict(profile.argument_types).get(str(config.get("name")))
        if kind and "args" in config:
            args = self._model(kind, config["args"], (*path, "args"), *_HEAD)
            return self._only(config, path, "name", "args") | {"args": args}
        return self._only(config, path, "name")
