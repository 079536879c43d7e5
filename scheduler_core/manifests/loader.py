"""Puts a scenario together from its documents."""

from collections import Counter
from dataclasses import replace
from typing import TypeVar

from scheduler_core.manifests import capacity_checks, release_checks, size_checks
from scheduler_core.manifests.assumptions import Assumptions, applied
from scheduler_core.manifests.contents import Contents, read_contents
from scheduler_core.manifests.documents import located, split, value_of
from scheduler_core.manifests.fleet_checks import FleetChecks
from scheduler_core.manifests.node_checks import node_warnings
from scheduler_core.manifests.old_versions import mapping
from scheduler_core.manifests.operators import Operators
from scheduler_core.manifests.other_schedulers import with_working_schedulers
from scheduler_core.manifests.problems import InputError, Note, Problem
from scheduler_core.manifests.scenario import Scenario
from scheduler_core.manifests.tidy import decode, tidy
from scheduler_core.objects.base import Model, Origin
from scheduler_core.objects.descheduler_policy import DEFAULT_POLICY
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.nodes import Node
from scheduler_core.objects.platforms import platform_of
from scheduler_core.objects.pods import Pod
from scheduler_core.objects.scheduler_config import KubeSchedulerConfiguration
from scheduler_core.objects.settings import Settings
from scheduler_core.objects.steps import Apply, Entry, Step
from scheduler_core.objects.times import EPOCH
from scheduler_core.objects.unchecked import Unchecked
from scheduler_core.objects.workloads import Workload

M = TypeVar("M", bound=Model)

MAX_PROBLEMS = 50
CACHED_CHARACTERS = 8_000_000

# Kinds that are not read although they do bear on placement.
_UNMODELLED = {
    "EC2NodeClass": "its kubelet settings, subnets and disks do not change the nodes",
    "CSIStorageCapacity": "provisioners never run out of room",
    "DeviceTaintRule": "it taints no device",
    "PodGroup": "there is no gang scheduling, so each pod is placed alone",
    "Workload": "there is no gang scheduling, so each pod is placed alone",
}


class _DocumentCache:
    """Keeps what the latest documents held, so that an edit reparses only its own document."""

    def __init__(self) -> None:
        self._contents: dict[str, Contents] = {}
        self._characters = 0

    def read(self, text: str) -> Contents:
        if (contents := self._contents.get(text)) is None:
            contents = self._contents[text] = read_contents(text)
            self._characters += len(text)
        return contents

    def keep_within_budget(self, latest: list[str]) -> None:
        if self._characters > CACHED_CHARACTERS:
            kept = {text: self._contents.get(text) for text in latest}
            self._contents = {text: contents for text, contents in kept.items() if contents}
            self._characters = sum(map(len, self._contents))


_cache = _DocumentCache()


def load(source: str | bytes) -> Scenario:
    """Read a YAML or JSON stream. Raises InputError, with every fault and its line."""
    text, undecodable = decode(source)
    text, repairs = tidy(text)
    return _ScenarioBuilder(text, [*undecodable, *repairs]).scenario()


def _moved(origin: Origin | None, document: int) -> Origin | None:
    return origin and Origin(document, origin.path)


def _in_text_order(problems: list[Problem]) -> list[Problem]:
    problems = sorted(dict.fromkeys(problems), key=lambda problem: problem.line or 0)
    if (more := len(problems) - MAX_PROBLEMS) > 0:
        return [*problems[:MAX_PROBLEMS], Problem(None, f"and {more} more")]
    return problems


class _ScenarioBuilder:
    def __init__(self, text: str, repairs: list[Problem]) -> None:
        self.text = text
        self.documents = split(text)
        self.entries: list[Entry] = []
        self.steps: list[Step] = []
        self.singletons: list[tuple[Model, Origin]] = []
        self.title = ""
        self.other_kinds = Counter[str]()
        self.unchecked: list[Unchecked] = []
        self.duplicates: set[Ref] = set()
        self.errors: list[Note] = []
        self.warnings: list[Note] = []
        self.syntax_errors: list[Problem] = []
        self.syntax_warnings = repairs
        teaching = Counter[str]()
        for index, document in enumerate(self.documents):
            contents = _cache.read(document.text)
            teaching.update(contents.teaching_kinds)
            if teaching["Course"] and teaching["Lesson"] > 1:
                words = "only the first lesson in a course's file is run; the next starts here"
                self.warnings.append(Note(Origin(index), words))
                break
            self._add(index, contents)
        self.is_course = bool(teaching["Course"])
        if self.is_course and not teaching["Lesson"]:
            self.warnings.append(Note(None, "this course has no lesson of its own to run here"))
        _cache.keep_within_budget([document.text for document in self.documents])

    def _add(self, index: int, contents: Contents) -> None:
        def entries(found: list[Entry] | tuple[Entry, ...]) -> tuple[Entry, ...]:
            moved = (Entry(each, _moved(origin, index)) for each, origin in found)
            return tuple(moved if index else found)  # they are in document 0 already

        self.entries += entries(contents.entries)
        for step in contents.steps:
            action = step.action
            action = Apply(entries=entries(action.entries)) if isinstance(action, Apply) else action
            self.steps.append(replace(step, action=action, origin=_moved(step.origin, index)))
        self.singletons += [(each, Origin(index, path)) for each, path in contents.singletons]
        self.title = self.title or contents.title
        self.other_kinds.update(contents.other_kinds)
        self.unchecked += contents.unchecked
        self.errors += [Note(Origin(index, path), text) for path, text in contents.errors]
        self.warnings += [Note(Origin(index, path), text) for path, text in contents.warnings]
        self.syntax_errors += self.documents[index].shifted(contents.syntax_errors)
        self.syntax_warnings += self.documents[index].shifted(contents.syntax_warnings)

    def _single(self, default: M, kind: str) -> tuple[M, Origin | None]:
        found = [(each, at) for each, at in self.singletons if isinstance(each, type(default))]
        if isinstance(default, KubeSchedulerConfiguration) and len(found) > 1:
            # Each belongs to a scheduler of its own, and they run side by side.
            configs = [each for each, _ in found if isinstance(each, KubeSchedulerConfiguration)]
            profiles = tuple(profile for each in configs for profile in each.profiles)
            return replace(default, profiles=profiles), None
        for _, origin in found[1:]:
            self.errors.append(Note(origin, f"this is a second {kind}; keep only one"))
        return found[0] if found else (default, None)

    def _stop_at_errors(self) -> None:
        if self.errors or self.syntax_errors:
            problems = [*self.syntax_errors, *located(self.documents, self.errors)]
            raise InputError(_in_text_order(problems))

    def _nothing_to_run(self) -> InputError:
        if self.warnings:  # they say why its objects were left out
            return InputError(_in_text_order(located(self.documents, self.warnings)))
        if any("items" in mapping(value_of(each)) for each in self.documents):
            return InputError.at(None, "the list has no items; try kubectl get with -A")
        return InputError.at(None, "the text is empty; paste a manifest, such as a Deployment")

    def scenario(self) -> Scenario:
        settings, origin = self._single(Settings(), "Scenario")
        config, _ = self._single(KubeSchedulerConfiguration(), "KubeSchedulerConfiguration")
        policy, policy_origin = self._single(DEFAULT_POLICY, "DeschedulerPolicy")
        groups = [
            (group, origin and origin.below("spec", "nodeGroups", index))
            for index, group in enumerate(settings.node_groups)
        ]
        self._run_operators()
        self.errors += size_checks.size_faults(self.entries, self.steps, groups)
        self.errors += capacity_checks.unknown_types(settings, groups, self.steps)
        self._stop_at_errors()
        has_objects = self.entries or self.singletons or self.other_kinds or self.unchecked
        if not (has_objects or self.is_course):
            raise self._nothing_to_run()
        fleet = FleetChecks(self.entries, self.steps, has_groups=bool(groups))
        self.errors += fleet.faults()
        self.errors += capacity_checks.unknown_types(settings, list(fleet.node_groups()), ())
        self._stop_at_errors()
        self.errors += size_checks.reference_faults(self.entries, fleet.other_steps())
        self._stop_at_errors()

        nodes = [Entry(node, at) for group, at in groups for node in settings.built(group).nodes()]
        platform = platform_of(settings.platform, (each for each, _ in (*nodes, *self.entries)))
        config, of_schedulers = with_working_schedulers(platform.schedulers(config), self.entries)
        self.warnings += of_schedulers
        assumptions = Assumptions(self._distinct([*nodes, *self.entries]), self.steps, config)
        assumptions.supply_devices([group for group, _ in (*groups, *fleet.node_groups())])
        assumptions.complete(has_managed_groups=any(group.is_managed for group, _ in groups))
        self.warnings += capacity_checks.idle_autoscalers(self.entries, self.steps)
        release, of_release = release_checks.release_of(settings, origin, self.entries)
        self.warnings += of_release
        self.warnings += release_checks.notes_on_objects(
            release, [*self.entries, *applied(self.steps)]
        )
        self.warnings += release_checks.notes_on_policy(release, policy, policy_origin)
        notes = [*self.warnings, *assumptions.notes, *self._notes_on_other_kinds()]
        unchecked = self._still_unchecked()
        notes += [Note(None, f"{each.ref} is not checked: {each.reason}") for each in unchecked[:5]]
        warnings = self.syntax_warnings + located(self.documents, notes)
        warnings += node_warnings(self.documents, assumptions.entries, self.steps, settings)
        return Scenario(
            title=self.title,
            settings=settings,
            settings_origin=origin,
            entries=tuple(assumptions.entries),
            steps=tuple(sorted(self.steps, key=lambda step: step.at)),
            scheduler_config=config,
            policy=policy,
            policy_origin=policy_origin,
            release=release,
            epoch=_epoch(self.entries),
            warnings=tuple(_in_text_order(warnings)),
            duplicates=frozenset(self.duplicates),
            text=self.text,
            documents=self.documents,
            platform=platform,
            unchecked=unchecked,
        )

    def _run_operators(self) -> None:
        operators = Operators()
        self.entries = operators.entries(self._distinct(self.entries))
        self.steps = [operators.step(each) for each in sorted(self.steps, key=lambda s: s.at)]
        self.unchecked += operators.unchecked
        self.warnings += operators.notes

    def _still_unchecked(self) -> tuple[Unchecked, ...]:
        """An object is checked through its workloads, if the text has those."""
        owners = {e.metadata.controller for e, _ in self.entries if isinstance(e, Workload)}
        return tuple({each.ref: each for each in self.unchecked if each.ref not in owners}.values())

    def _distinct(self, entries: list[Entry]) -> list[Entry]:
        latest: dict[Ref, Entry] = {}
        for entry in entries:
            if (ref := entry.object.ref) in latest:
                self.duplicates.add(ref)
                self.warnings.append(Note(entry.origin, f"{ref} is given twice; this one counts"))
            latest[ref] = entry
        return list(latest.values())

    def _notes_on_other_kinds(self) -> list[Note]:
        kinds = sorted(self.other_kinds.items())
        notes = [
            Note(None, f"{kind} is not modelled: {_UNMODELLED[kind]}")
            for kind, _ in kinds
            if kind in _UNMODELLED
        ]
        if rest := [f"{count} {kind}" for kind, count in kinds if kind not in _UNMODELLED]:
            notes.append(Note(None, f"these kinds are ignored: {', '.join(rest)}"))
        return notes


def _epoch(entries: list[Entry]) -> float:
    """A dump was taken at about the newest time that its pods and nodes mention."""
    times: list[float | None] = []
    for each, _ in entries:
        if isinstance(each, Pod | Node):
            times.append(each.metadata.creation_timestamp)
            times.append(each.status.start_time if isinstance(each, Pod) else None)
            for condition in each.status.conditions:
                times += (condition.last_heartbeat_time, condition.last_transition_time)
    return max((time for time in times if time and time > 0), default=EPOCH)
