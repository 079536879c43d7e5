"""What the workers do with a run.

A run is played in slices. Each returns its frames and a snapshot, from which any worker plays the
next. So a long run takes turns with the others, stops when nobody asks for more, and leaves
behind the snapshots from which "why" and the console start.
"""

import json
import pickle
import time
from typing import NamedTuple

from playground.console import commands
from playground.console.moment import Moment
from playground.editor.outline import Outline, outline_of
from playground.runs.frames import Projector
from playground.runs.worker import scenario_of
from scheduler_core import simulate
from scheduler_core.analysis.fleet_story import story_of
from scheduler_core.analysis.replay import explain_decision
from scheduler_core.analysis.replay import start as start_run
from scheduler_core.analysis.story import Story
from scheduler_core.fleet.questions import PickExplanation
from scheduler_core.manifests.memory import collection_paused
from scheduler_core.manifests.problems import Problem
from scheduler_core.scheduler.explanation import Explanation
from scheduler_core.simulation.run import Run

FIRST_SLICE_SECONDS, SLICE_SECONDS = 0.25, 1.0


class Slice(NamedTuple):
    frames: str
    """A JSON list."""
    events: int
    """All that have come so far."""
    snapshot: bytes | None
    """None when the run is over."""
    warnings: list[Problem]
    """Those of the whole run, once it is over."""


class Start(NamedTuple):
    title: str
    seed: int
    outline: Outline
    warnings: list[Problem]
    first: Slice


@collection_paused()
def start(source: str) -> Start:
    scenario = scenario_of(source)
    story = story_of(start_run(scenario))
    first = _play(source, story, Projector(story.run), FIRST_SLICE_SECONDS)
    return Start(
        scenario.title, story.run.seed, outline_of(scenario), list(scenario.warnings), first
    )


def resume(source: str, snapshot: bytes) -> Slice:
    return _play(source, *_thaw(snapshot), SLICE_SECONDS)


def _thaw(snapshot: bytes) -> tuple[Story, Projector]:
    with collection_paused():
        thawed: tuple[Story, Projector] = pickle.loads(snapshot)  # made here; no client sees one
    return thawed


def _play(source: str, story: Story, projector: Projector, seconds: float) -> Slice:
    deadline, run = time.monotonic() + seconds, story.run
    frames = list[object]()
    with collection_paused():
        while not story.is_over and (not frames or time.monotonic() < deadline):
            frames += map(projector.frame, story.next_beats())
        text, events = json.dumps(frames, separators=(",", ":")), len(run.cluster.log)
        if not story.is_over:
            return Slice(
                text, events, pickle.dumps((story, projector), pickle.HIGHEST_PROTOCOL), []
            )
    notes = [*run.warnings(), *run.failed_expectations]
    return Slice(text, events, None, scenario_of(source).located(notes))


def _run_from(source: str, snapshot: bytes | None) -> Run:
    run = _thaw(snapshot)[0].run if snapshot else start_run(scenario_of(source))
    run.plane.scheduler.explained = range(0)
    return run


def why(source: str, snapshot: bytes | None, event: int) -> Explanation | PickExplanation | None:
    return explain_decision(scenario_of(source), _run_from(source, snapshot), event)


def console(source: str, line: str, event: int, now: float) -> commands.Reply:
    """From the start, since `get events` lists them all."""
    return commands.answer(line, lambda: Moment(start_run(scenario_of(source)), event, now))


def title_of(source: str) -> str:
    """Raises InputError unless the text is a scenario."""
    scenario = scenario_of(source)
    names = [card.name for card in outline_of(scenario).workloads]
    return scenario.title or ", ".join(names[:3])


def simulated(source: str, seed: int | None, until: float | None) -> str:
    return json.dumps(simulate(scenario_of(source), seed, until).to_dict())
