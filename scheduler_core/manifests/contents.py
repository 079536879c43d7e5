"""Reads the objects in one document. The result depends on that document's text alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from types import GeneratorType
from typing import Any

from scheduler_core.manifests import configs, hooks, limits, other_texts, syntax
from scheduler_core.manifests.digests import with_digest
from scheduler_core.manifests.fields import Faults, adapter, closest, read
from scheduler_core.manifests.old_versions import Raw, mapping, with_selector, with_taint_lists
from scheduler_core.manifests.problems import InputError, Problem
from scheduler_core.objects.base import Model, Origin, Path
from scheduler_core.objects.eksctl import ClusterConfig
from scheduler_core.objects.kinds import BY_MANIFEST_KIND, KINDS, kind_of
from scheduler_core.objects.meta import ApiObject
from scheduler_core.objects.settings import API_VERSION, Settings, is_own_course
from scheduler_core.objects.steps import (
    ACTIONS,
    NARRATION_FIELDS,
    STEP_FIELDS,
    Action,
    Apply,
    Delete,
    Entry,
    Narration,
    Step,
)
from scheduler_core.objects.times import parse_duration
from scheduler_core.objects.unchecked import Unchecked, ref_of, unchecked_of
from scheduler_core.objects.workloads import Workload

_CONFIGS = {
    "KubeSchedulerConfiguration": configs.read_scheduler_config,
    "DeschedulerPolicy": configs.read_policy,
}
EMBEDDED_CONFIG = re.compile(rf"""kind["']?: *["']?({"|".join(_CONFIGS)})""")
_ALL_KINDS = (*BY_MANIFEST_KIND, *_CONFIGS, "Scenario", "ConfigMap", "List")
_OWN_GROUPS = r"placement\.playground/|descheduler/|kubescheduler\.config\.k8s\.io/"

for _kind in (*KINDS.values(), Settings, *(k for k in Model.__subclasses__() if k.repeats)):
    adapter(_kind)  # build the validators at start-up, not in somebody's first run


@dataclass
class Contents:
    """Origins in here are all in document 0, and lines count from the document's start."""

    entries: list[Entry] = field(default_factory=list)
    singletons: list[tuple[Model, Path]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    title: str = ""
    teaching_kinds: list[str] = field(default_factory=list)
    """Lesson or Course, which `scheduler_core.lessons` reads."""
    other_kinds: list[str] = field(default_factory=list)
    unchecked: list[Unchecked] = field(default_factory=list)
    errors: Faults = field(default_factory=list)
    field_errors: Faults = field(default_factory=list)
    """Those of the errors that are about one field, in words that leave out its path."""
    warnings: Faults = field(default_factory=list)
    syntax_errors: tuple[Problem, ...] = ()
    syntax_warnings: list[Problem] = field(default_factory=list)


def read_contents(text: str) -> Contents:
    contents = Contents()
    try:
        raw, contents.syntax_warnings = syntax.parse_lazily(text)
        if raw is not None:
            _Reader(contents).read(raw, (), contents.entries)
    except InputError as error:
        what = other_texts.recognised(text)
        return Contents(syntax_errors=(what,) if what else error.problems)
    if contents.errors and (what := other_texts.recognised(text)):
        contents.errors, contents.syntax_errors = [], (what,)
    if contents.errors and "\n " not in text and len(re.findall(r"(?m)^\w+:$", text)) > 1:
        contents.errors = [((), "the indentation was lost; copy the text again from its source")]
    return contents


@lru_cache(maxsize=1024)
def _meant_kind(kind: str) -> str | None:
    return closest(kind, _ALL_KINDS, 0.9)


def _label(path: Path) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)[1:]


class _Reader:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents

    def error(self, path: Path, message: str) -> None:
        self.contents.errors.append((path, message))

    def report(self, subject: str, root: Path, faults: Faults) -> None:
        self.contents.field_errors += faults
        for path, message in faults:
            where = _label(("", *path[len(root) :])).removeprefix(".")
            self.error(path, f"{subject}: {where}: {message}" if where else f"{subject} {message}")

    def read(self, raw: Any, path: Path, into: list[Entry], implied_kind: str = "") -> None:
        """Read an object, or a list of them."""
        if isinstance(raw, list | GeneratorType) and len(path) < 20:
            for index, item in enumerate(raw):
                self.read(item, (*path, index), into, implied_kind)
            return
        kind = mapping(raw).get("kind") or implied_kind
        if not isinstance(raw, dict) or not kind or not isinstance(kind, str):
            self.error(path, other_texts.why_no_object(raw))
            return
        kind = self._corrected_kind(kind, str(raw.get("apiVersion", "")), path)
        in_step = into is not self.contents.entries
        if kind.endswith("List") and "items" in raw:
            self.read(raw["items"] or [], (*path, "items"), into, kind.removesuffix("List"))
        elif model := kind_of(raw := {**raw, "kind": kind}):
            if found := self._object(model, raw, path):
                into.append(Entry(found, Origin(0, path)))
        elif in_step and kind in (*_CONFIGS, "Scenario"):
            self.error(path, f"a {kind} cannot be applied in a step; make it a document")
        elif kind in _CONFIGS:
            self._config(raw, kind, path)
        elif kind == "ClusterConfig" and str(raw.get("apiVersion")).startswith("eksctl.io/"):
            into += map(Entry, self._eksctl_nodes(raw, path))
        elif kind == "Scenario":
            self._scenario(raw, path)
        elif (kind == "Lesson" or is_own_course(raw)) and not in_step:
            self.contents.teaching_kinds.append(kind)
        elif kind != "ConfigMap" or in_step or not self._embedded_configs(raw, path):
            self.contents.other_kinds.append(kind)
            self.contents.unchecked += filter(None, [unchecked_of(raw)])

    def _corrected_kind(self, kind: str, version: str, path: Path) -> str:
        if kind in _ALL_KINDS or not (meant := _meant_kind(kind)):
            return kind
        if "/" in version and meant in BY_MANIFEST_KIND:
            is_other = not kind_of({"apiVersion": version, "kind": meant})
        else:
            is_other = "/" in version and not re.match(_OWN_GROUPS, version)
        if is_other:
            return kind  # another API group names its kinds as it likes
        if meant.lower() == kind.lower():
            self.contents.warnings.append(((*path, "kind"), f"the kind {kind} was read as {meant}"))
            return meant
        if not kind.endswith("List"):
            self.error((*path, "kind"), f"there is no kind {kind}; did you mean {meant}?")
        return kind

    def _object(self, model: type[ApiObject], raw: Raw, path: Path) -> ApiObject | None:
        kind, metadata = raw["kind"], mapping(raw.get("metadata"))
        if not metadata.get("name") and isinstance(prefix := metadata.get("generateName"), str):
            metadata = {**metadata, "name": f"{prefix}x"}
            raw = {**raw, "metadata": metadata}
        if moments := hooks.hooks_of(raw):
            if not hooks.runs_in_a_release(moments):
                message = f"this {kind} is left out: it is only a hook for {', '.join(moments)}"
                self.contents.warnings.append((path, message))
                return None
            raw = hooks.finishing(raw)
        spec = mapping(raw.get("spec"))
        if kind == "ReplicationController" and spec.get("selector") and not spec.get("template"):
            self.contents.warnings.append((path, f"this {kind} is left out: it has no template"))
            return None
        if issubclass(model, Workload) and not model.runs_to_completion:
            raw = with_digest(with_selector(raw))
        faults: Faults = []
        found = read(model, raw, path, faults, self.contents.warnings)
        if faults and model.is_custom:  # operators have many versions, so the fault may be ours
            where, fault = faults[0]
            reason = f"it cannot be read, as its {_label(('', *where[len(path) :]))[1:]} {fault}"
            self.contents.unchecked.append(Unchecked(ref_of(raw), reason))
            self.contents.warnings.append((where, f"this {kind} is left out: {reason}"))
            return None
        self.report(f"{kind} {metadata.get('name') or ''}".strip(), path, faults)
        if found:
            self.contents.warnings += [(path + where, text) for where, text in found.caveats()]
        return found

    def _eksctl_nodes(self, raw: Raw, path: Path) -> Iterable[ApiObject]:
        faults: Faults = []
        config, most = (
            read(ClusterConfig, with_taint_lists(raw), path, faults),
            limits.current().nodes,
        )
        if config and config.size > most:
            faults.append((path, f"makes {config.size:,} nodes; the limit is {most:,}"))
        self.report("ClusterConfig", path, faults)
        if faults or not config:
            return ()
        self.contents.warnings += [(path + where, text) for where, text in config.caveats()]
        return config.nodes()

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
        names = [key for key in raw if key not in STEP_FIELDS]
        for name in names if len(names) > 1 else ():
            if name not in ACTIONS and (meant := closest(str(name), NARRATION_FIELDS)):
                faults.append(((*path, name), f"is not a field; did you mean {meant}?"))
                return None
        if "at" not in raw or len(names) != 1:
            faults.append((path, "must have `at` and one action: {at: 1m, fail: {zone: zone-a}}"))
            return None
        action = self._action(names[0], raw[names[0]], (*path, names[0]), faults)
        told = {key: raw[key] for key in NARRATION_FIELDS if key in raw}
        narration = read(Narration, told, path, faults) if told else None
        try:
            step = Step(parse_duration(raw["at"]), Action(), Origin(0, path), narration)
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
        is_bare_ref = kind is Delete and not isinstance(raw, dict)
        return read(kind, {"ref": raw} if is_bare_ref else raw or {}, path, faults)
