"""What the workers do with a run.

A run is played in slices. Each returns its frames and a snapshot, from which any worker plays the
next. So a long run takes turns with the others, stops when nobody asks for more, and leaves
behind the snapshots from which "why" starts, and from which it resumes after a new step.
"""

import json
import math
import time
from contextlib import suppress
from dataclasses import asdict
from typing import NamedTuple
from uuid import UUID, uuid4

from playground.editor.outline import Outline, outline_of
from playground.runs.changes import RunDigest, digest_of, first_change
from playground.runs.frames import Json, Projector
from playground.runs.workload_rules import WorkloadRules, workload_rules
from playground.workers.process import scenario_of
from scheduler_core import simulate
from scheduler_core.kubectl import commands
from scheduler_core.kubectl.cluster_view import Moment
from scheduler_core.kubectl.completion import Completion, complete
from scheduler_core.kubectl.consequences import consequences
from scheduler_core.kubectl.replies import Reply
from scheduler_core.manifests.documents import Document, value_of
from scheduler_core.manifests.editing import Draft
from scheduler_core.manifests.problems import InputError, Problem
from scheduler_core.manifests.size_checks import size_of
from scheduler_core.manifests.slimming import readable
from scheduler_core.narration.replay import Decision, explain_decision, play_to, story_of
from scheduler_core.narration.replay import start as start_run
from scheduler_core.narration.story import Story
from scheduler_core.simulation import snapshots
from scheduler_core.simulation.endings import EndReason
from scheduler_core.simulation.run import Run
from scheduler_core.whatif import jobs

FIRST_SLICE_SECONDS, SLICE_SECONDS = 0.25, 1.0
_SLICE_BYTES, _LONGEST_SLICES = 4 * 2**20, 15
"""A larger snapshot gets a longer slice, or most of the time would go into saving them."""
KEPT_AT_REST_FROM = 2000
"""Events. A shorter run is played again sooner than it is saved."""
_MOST_SETTLED_AHEAD = 15_000
"""Nodes and pods. More would keep the spare workers from other tasks for too long."""

_paused: dict[UUID, tuple[Story, Projector]] = {}
"""The latest slice's, by its snapshot's key. The same worker often plays the next."""


class Snapshot(NamedTuple):
    key: UUID
    state: bytes
    events: int
    """All that have come so far."""
    time: float
    """A step after this time can still be added. Infinite if none can."""
    has_earlier_steps: bool = False
    """It is of an earlier text, which differs only in steps that it has yet to play."""
    frames_since: int = 0
    """The run has gone on by so many frames since it was saved, with the new steps."""


class Slice(NamedTuple):
    frames: str
    """A JSON list."""
    snapshot: Snapshot | None
    """None when the run is over."""
    warnings: list[Problem]
    """Those of the whole run, once it is over."""


class ShortSlice(NamedTuple):
    """It saved nothing. The server has the snapshot that it began at, so that is not sent back."""

    frames: str
    frame_count: int
    key: UUID

    def after(self, snapshot: Snapshot) -> Slice:
        return Slice(
            self.frames, snapshot._replace(key=self.key, frames_since=self.frame_count), []
        )


class Start(NamedTuple):
    title: str
    seed: int
    release: str
    files: dict[str, str]
    walkthrough: list[dict[str, object]]
    warnings: list[Problem]
    digest: RunDigest
    first: Slice | None
    """None if a snapshot of the earlier run is to be resumed."""
    outline: Outline | None
    """None then too: the new step's frame must not wait for it."""


def start(source: str, earlier: tuple[RunDigest, float] | None = None) -> Start:
    """`earlier` is a run that might be resumed, with the time of its first snapshot."""
    scenario, first, cards = scenario_of(source), None, None
    digest = digest_of(scenario)
    if not earlier or first_change(earlier[0], digest) <= earlier[1]:
        story = story_of(start_run(scenario))
        first = _play(source, story, Projector(story.run, scenario.steps), FIRST_SLICE_SECONDS)
        cards = outline_of(scenario)
    return Start(
        scenario.title,
        scenario.settings.seed,
        scenario.release.name,
        dict(scenario.settings.files),
        [asdict(part) for part in scenario.settings.walkthrough],
        list(scenario.warnings),
        digest,
        first,
        cards,
    )


def read_ahead(source: str) -> None:
    """Gets a spare worker ready for a report. After an edit, it has to read only what changed."""
    scenario = scenario_of(source)
    if size_of(scenario.entries, scenario.steps) <= _MOST_SETTLED_AHEAD:
        jobs.get_ready(jobs.Question(source))


def outline(source: str) -> Outline:
    return outline_of(scenario_of(source))


def _restored(source: str, snapshot: Snapshot) -> tuple[Story, Projector]:
    paused = _paused.pop(snapshot.key, None)
    if paused and snapshot.frames_since:
        return paused
    story, projector = paused or snapshots.restore(snapshot.state)
    if snapshot.has_earlier_steps:
        steps = scenario_of(source).steps
        story.run.replace_steps(steps)
        projector.narrate(steps)
    sent = 0
    while sent < snapshot.frames_since:
        sent += len([*map(projector.frame, story.next_beats())])
    return story, projector


def _pause(story: Story, projector: Projector, key: UUID) -> UUID:
    _paused.clear()
    _paused[key] = story, projector
    return key


def _as_json(frames: list[Json]) -> str:
    return json.dumps(frames, separators=(",", ":"))


def up_to_step(source: str, snapshot: Snapshot, at: float) -> ShortSlice:
    """Somebody waits to see the step at that time, so it stops there, and saves nothing."""
    story, projector = _restored(source, snapshot)
    deadline, frames = time.monotonic() + SLICE_SECONDS, list[Json]()
    while not story.awaits_ending and (
        not frames or (frames[-1]["time"] < at and time.monotonic() < deadline)
    ):
        frames += map(projector.frame, story.next_beats())
    return ShortSlice(_as_json(frames), len(frames), _pause(story, projector, uuid4()))


def resume(source: str, snapshot: Snapshot) -> Slice:
    story, projector = _restored(source, snapshot)
    is_at_end = story.awaits_ending and not snapshot.frames_since
    longer = min(max(len(snapshot.state) / _SLICE_BYTES, 1), _LONGEST_SLICES)
    part = _play(source, story, projector, SLICE_SECONDS * longer)
    if is_at_end:  # telling the ending changes nothing, so a new step can start from here
        story.is_over = False
        _pause(story, projector, snapshot.key)
    return part


def _play(source: str, story: Story, projector: Projector, seconds: float) -> Slice:
    deadline, run = time.monotonic() + seconds, story.run
    frames = list[Json]()
    while not story.is_over and (not frames or time.monotonic() < deadline):
        frames += map(projector.frame, story.next_beats())
        if story.awaits_ending and len(run.log) >= KEPT_AT_REST_FROM:
            break
    can_go_on = not run.ending or run.ending.reason is EndReason.REST
    if story.is_over:
        if can_go_on and len(run.log) >= KEPT_AT_REST_FROM:
            frames[-1]["restsAt"] = run.clock.now  # timers may have fired since the last event
        notes = [*run.warnings(), *run.failed_expectations]
        return Slice(_as_json(frames), None, scenario_of(source).located(notes))
    key, state = _pause(story, projector, uuid4()), snapshots.save((story, projector))
    snapshot = Snapshot(key, state, len(run.log), run.clock.now if can_go_on else math.inf)
    return Slice(_as_json(frames), snapshot, [])


def _run_from(source: str, snapshot: Snapshot | None) -> Run:
    run = _restored(source, snapshot)[0].run if snapshot else start_run(scenario_of(source))
    run.keep_explanations(range(0))
    return run


def why(source: str, snapshot: Snapshot | None, event: int) -> Decision | None:
    return explain_decision(scenario_of(source), _run_from(source, snapshot), event)


def rules(source: str, snapshot: Snapshot | None, event: int, workload: str) -> WorkloadRules:
    run = _run_from(source, snapshot)
    play_to(run, event)
    return workload_rules(scenario_of(source), run, workload)


def as_yaml(text: str) -> str:
    return readable(value_of(Document(text, 0, 1)))


def console(source: str, line: str, event: int, now: float, since: int | None = None) -> Reply:
    """From the start, since `get events` lists them all."""
    scenario = scenario_of(source)
    reply = commands.answer(line, Moment(scenario, event, now), since)
    if not any("apply" in each for each in reply.actions):
        return reply
    with suppress(InputError):  # the page hears of it when it adds the steps
        draft = Draft(source)
        for action in reply.actions:
            draft.add_step(now, action)
        notes = consequences(scenario, scenario_of(draft.text))
        return reply._replace(notes=[*reply.notes, *notes])
    return reply


def completion(source: str, line: str, event: int, now: float) -> Completion:
    return complete(line, Moment(scenario_of(source), event, now))


def simulated(source: str, seed: int | None, until: float | None) -> str:
    return json.dumps(simulate(scenario_of(source), seed, until).to_dict())
