"""Reads the objects in one document. The result depends on that document's text alone."""

import hashlib
import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from scheduler_core.manifests import configs, syntax
from scheduler_core.manifests.fields import HOMES, Faults, adapter, closest, read
from scheduler_core.manifests.old_versions import Raw, mapping, with_selector
from scheduler_core.manifests.problems import InputError, Problem
from scheduler_core.objects.base import Model, Origin, Path
from scheduler_core.objects.fleet import FLEET_KINDS, GROUP
from scheduler_core.objects.kinds import KINDS
from scheduler_core.objects.labels import POD_TEMPLATE_HASH
from scheduler_core.objects.meta import ApiObject
from scheduler_core.objects.settings import API_VERSION, Settings
from scheduler_core.objects.steps import ACTIONS, Action, Apply, Delete, Entry, Step
from scheduler_core.objects.times import parse_duration

_CONFIGS = {
    "KubeSchedulerConfiguration": configs.read_scheduler_config,
    "DeschedulerPolicy": configs.read_policy,
}
EMBEDDED_CONFIG = re.compile(rf"""kind["']?: *["']?({"|".join(_CONFIGS)})""")
_ALL_KINDS = (*KINDS, *_CONFIGS, "Scenario", "ConfigMap", "List")
_SELECTING = {"Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet"}
_BUILT_IN_GROUP = re.compile(
    r"|apps|batch|policy|extensions|autoscaling|karpenter\.sh"
    r"|(scheduling|storage|node|autoscaling)\.k8s\.io"
)

for _kind in (*KINDS.values(), Settings):
    adapter(_kind)  # build the validators at start-up, not in somebody's first run


@dataclass
class Contents:
    """Origins in here are all in document 0, and lines count from the document's start."""

    entries: list[Entry] = field(default_factory=list)
    singletons: list[tuple[Model, Path]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    title: str = ""
    other_kinds: list[str] = field(default_factory=list)
    errors: Faults = field(default_factory=list)
    warnings: Faults = field(default_factory=list)
    syntax_errors: tuple[Problem, ...] = ()
    syntax_warnings: list[Problem] = field(default_factory=list)


def read_contents(text: str) -> Contents:
    contents = Contents()
    try:
        raw, contents.syntax_warnings = syntax.parse(text)
    except InputError as error:
        contents.syntax_errors = error.problems
        return contents
    if raw is not None:
        _Reader(contents).read(raw, (), contents.entries)
    if contents.errors and "\n " not in text and len(re.findall(r"(?m)^\w+:$", text)) > 1:
        contents.errors = [((), "the indentation was lost; copy the text again from its source")]
    return contents


def _label(path: Path) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)[1:]


def _hashed(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _without_env(pod_spec: Raw) -> Raw:
    return pod_spec | {
        group: [{k: v for k, v in mapping(each).items() if k != "env"} for each in containers]
        for group in ("containers", "initContainers")
        if isinstance(containers := pod_spec.get(group), list)
    }


def _with_digest(holder: Raw) -> Raw:
    spec = mapping(holder.get("spec"))
    template = mapping(spec.get("template"))
    if not template:
        return holder
    metadata = mapping(template.get("metadata"))
    labels = {k: v for k, v in mapping(metadata.get("labels")).items() if k != POD_TEMPLATE_HASH}
    written = [labels, metadata.get("annotations") or {}, template.get("spec")]
    digest = _hashed(written)
    if (pod_spec := _without_env(mapping(template.get("spec")))) != template.get("spec"):
        digest = f"{_hashed([*written[:2], pod_spec])}+{digest}"
    return {**holder, "spec": {**spec, "template": {**template, "digest": digest}}}


class _Reader:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents

    def error(self, path: Path, message: str) -> None:
        self.contents.errors.append((path, message))

    def report(self, subject: str, root: Path, faults: Faults) -> None:
        for path, message in faults:
            where = _label(("", *path[len(root) :])).removeprefix(".")
            joint = " " if message.startswith(("is ", "must ", "does ", "cannot ")) else ": "
            self.error(
                path, f"{subject}: {where}{joint}{message}" if where else f"{subject} {message}"
            )

    def read(self, raw: Any, path: Path, into: list[Entry], implied_kind: str = "") -> None:
        """Read an object, or a list of them."""
        if isinstance(raw, list) and len(path) < 20:
            for index, item in enumerate(raw):
                self.read(item, (*path, index), into, implied_kind)
            return
        kind = mapping(raw).get("kind") or implied_kind
        if not isinstance(raw, dict) or not kind or not isinstance(kind, str):
            self.error(path, self._why_no_object(raw))
            return
        kind = self._respelt(kind, path)
        in_step = into is not self.contents.entries
        if kind.endswith("List") and "items" in raw:
            self.read(raw["items"] or [], (*path, "items"), into, kind.removesuffix("List"))
        elif KINDS.get(kind) in FLEET_KINDS and self._group(raw) not in ("", GROUP):
            self.contents.other_kinds.append(kind)  # other projects have an App too
        elif KINDS.get(kind) in FLEET_KINDS or (
            kind in KINDS and _BUILT_IN_GROUP.fullmatch(self._group(raw))
        ):
            if found := self._object({**raw, "kind": kind}, path):
                into.append(Entry(found, Origin(0, path)))
        elif in_step and kind in (*_CONFIGS, "Scenario"):
            self.error(path, f"a {kind} cannot be applied in a step; make it a document")
        elif kind in _CONFIGS:
            self._config(raw, kind, path)
        elif kind == "Scenario":
            self._scenario(raw, path)
        elif kind == "Lesson" and not in_step:
            pass  # the workshops read it
        elif kind != "ConfigMap" or in_step or not self._embedded_configs(raw, path):
            self.contents.other_kinds.append(kind)

    @staticmethod
    def _group(raw: Raw) -> str:
        return str(raw.get("apiVersion", "")).rpartition("/")[0]

    def _respelt(self, kind: str, path: Path) -> str:
        if kind in _ALL_KINDS or not (meant := closest(kind, _ALL_KINDS, 0.9)):
            return kind
        if meant.lower() == kind.lower():
            self.contents.warnings.append(((*path, "kind"), f"the kind {kind} was read as {meant}"))
            return meant
        if not kind.endswith("List"):
            self.error((*path, "kind"), f"there is no kind {kind}; did you mean {meant}?")
        return kind

    @staticmethod
    def _why_no_object(raw: object) -> str:
        if isinstance(raw, str) and re.match(r"NAME(SPACE)?\s+[A-Z]", raw):
            return "this is kubectl's table; run the command again with -o yaml"
        levels = [mapping(raw)] if "metadata" not in mapping(raw) else []
        for level in levels:
            for key, value in level.items():
                if key in HOMES:
                    return f"this is a fragment; paste the whole object, with {key} in {HOMES[key]}"
                if key in ("spec", "template"):
                    levels.append(mapping(value))
        if isinstance(raw, dict):
            return "this object has no kind; add one, such as kind: Deployment"
        return "this is not a Kubernetes object, which starts with apiVersion: and kind:"

    def _object(self, raw: Raw, path: Path) -> ApiObject | None:
        kind, metadata = raw["kind"], mapping(raw.get("metadata"))
        if not metadata.get("name") and isinstance(prefix := metadata.get("generateName"), str):
            metadata = {**metadata, "name": f"{prefix}x"}
            raw = {**raw, "metadata": metadata}
        if kind in _SELECTING:
            raw = _with_digest(with_selector(raw))
        faults: Faults = []
        found = read(KINDS[kind], raw, path, faults)
        self.report(f"{kind} {metadata.get('name') or ''}".strip(), path, faults)
        if found:
            self.contents.warnings += [(path + where, text) for where, text in found.caveats()]
        return found

    def _config(self, raw: Raw, kind: str, path: Path) -> None:
        faults: Faults = []
        if found := _CONFIGS[kind](raw, path, faults, self.contents.warnings):
            self.contents.singletons.append((found, path))
        self.report(kind, path, faults)

    def _embedded_configs(self, config_map: Raw, path: Path) -> bool:
        found = False
        for key, text in mapping(config_map.get("data")).items():
            if isinstance(text, str) and (named := EMBEDDED_CONFIG.search(text)):
                found, where = True, (*path, "data", key)
                try:
                    raw, _ = syntax.parse(text)
                except InputError as error:
                    self.error(where, f"in the ConfigMap's {key}, {error}")
                    continue
                if mapping(raw).get("kind") == named[1]:
                    self._config(mapping(raw), named[1], where)
        return found

    def _scenario(self, raw: Raw, path: Path) -> None:
        faults: Faults = []
        if raw.get("apiVersion", API_VERSION) != API_VERSION:
            faults.append(((*path, "apiVersion"), f"must be {API_VERSION}"))
        for key in raw:
            if key not in ("apiVersion", "kind", "metadata", "spec"):
                faults.append(((*path, key), "does not go here; settings go under spec"))
        spec = raw.get("spec") or {}
        if settings := read(Settings, spec, (*path, "spec"), faults):
            self.contents.singletons.append((settings, path))
        self.contents.title = str(mapping(raw.get("metadata")).get("name") or "")
        steps = mapping(spec).get("steps") or []
        if not isinstance(steps, list):
            faults.append(
                ((*path, "spec", "steps"), "must be a list, with a dash before each step")
            )
            steps = []
        for index, written in enumerate(steps):
            if step := self._step(mapping(written), (*path, "spec", "steps", index), faults):
                self.contents.steps.append(step)
        self.report("Scenario", path, faults)

    def _step(self, raw: Raw, path: Path, faults: Faults) -> Step | None:
        names = [key for key in raw if key != "at"]
        if "at" not in raw or len(names) != 1:
            faults.append((path, "must have `at` and one action: {at: 1m, fail: {zone: zone-a}}"))
            return None
        action = self._action(names[0], raw[names[0]], (*path, names[0]), faults)
        try:
            step = Step(parse_duration(raw["at"]), Action(), Origin(0, path))
        except ValueError as error:
            faults.append(((*path, "at"), str(error)))
            return None
        return replace(step, action=action) if action else None

    def _action(self, name: str, raw: object, path: Path, faults: Faults) -> Action | None:
        kind = ACTIONS.get(name)
        if kind is None:
            meant = closest(name, ACTIONS)
            advice = f"did you mean {meant}?" if meant else f"use {', '.join(ACTIONS)}"
            faults.append((path, f"is not an action; {advice}"))
            return None
        if kind is Apply:
            entries: list[Entry] = []
            self.read(raw, path, entries)
            return Apply(entries=tuple(entries))
        return read(kind, {"ref": raw} if kind is Delete else raw or {}, path, faults)
