"""A run that resumes after a change of its steps must be the one that plays from the start."""

import json
import math
import pickle
from random import Random

import pytest

import scheduler_core as sc
from playground.editor.tasks import add_steps
from playground.runs import tasks
from playground.runs.changes import digest_of, first_change
from playground.runs.kept import KeptSnapshots
from scheduler_core.manifests import recent
from scheduler_core.manifests.editing import Draft
from scheduler_core.simulation import snapshots
from tests.runs.test_socket import LARGE, events_in, events_of
from tests.samples import SOFT
from tests.sockets import Socket
from tests.whatif.test_small_trials import TEXTS

FAIL = {"fail": {"zone": "zone-a"}}


def with_step(source, at, action):
    draft = Draft(source)
    draft.add_step(at, action)
    return draft.text


def change(before, after):
    return first_change(digest_of(sc.load(before)), digest_of(sc.load(after)))


def played(source, part):
    parts = [part]
    while parts[-1].snapshot:
        parts.append(tasks.resume(source, parts[-1].snapshot))
    return parts


def frames_in(parts):
    return [frame for each in parts for frame in json.loads(each.frames)]


@pytest.mark.parametrize("name", TEXTS)
def test_a_resumed_example_gives_the_frames_of_a_whole_run(name, monkeypatch):
    monkeypatch.setattr(tasks, "FIRST_SLICE_SECONDS", 60)
    monkeypatch.setattr(tasks, "SLICE_SECONDS", 60)
    monkeypatch.setattr(tasks, "KEPT_AT_REST_FROM", 0)
    source, random = TEXTS[name], Random(name)
    at_rest = played(source, tasks.start(source).first)
    frames = frames_in(at_rest)
    zones = {event["state"]["zone"] for event in frames[0]["events"] if "node" in event}
    action = {"fail": {"zone": random.choice(sorted(filter(None, zones)) or ["zone-a"])}}
    with monkeypatch.context() as patch:  # cut after each of the first frames
        patch.setattr(tasks, "FIRST_SLICE_SECONDS", 0)
        patch.setattr(tasks, "SLICE_SECONDS", 0)
        early = [tasks.start(source).first]
        while early[-1].snapshot and len(early) < random.randint(2, 30):
            early.append(tasks.resume(source, early[-1].snapshot))

    for parts in (at_rest, early):
        kept = KeptSnapshots()
        for number, each in enumerate(parts, start=1):
            if each.snapshot:
                kept.add(number, each.snapshot, digest_of(sc.load(source)))
        at = 1 + int(frames_in(parts)[-1]["time"]) + random.choice([0, 30, 5000])
        edited = with_step(source, at, action)
        slices, snapshot = kept.go_back(digest_of(sc.load(edited)))
        whole = played(edited, tasks.start(edited).first)
        if snapshot:
            first = tasks.up_to_step(edited, snapshot, at).after(snapshot)
            # The first time the worker still has the run, and the second time it restores it.
            for rest in (played(edited, first), played(edited, first)):
                assert frames_in(parts[:slices] + rest) == frames_in(whole)
                assert rest[-1].warnings == whole[-1].warnings
            slices, snapshot = kept.go_back(digest_of(sc.load(source)))  # Undo
            assert (
                frames_in(parts[:slices] + played(source, tasks.resume(source, snapshot))) == frames
            )
        else:
            steps = digest_of(sc.load(source)).steps
            is_moved = any(each.bears_on_the_start and each.at > at for each in steps)
            assert is_moved or sc.load(source).settings.until or parts[0].snapshot.time > at


def test_a_step_on_a_run_at_rest_shows_without_loading_restoring_or_saving(monkeypatch):
    monkeypatch.setattr(tasks, "KEPT_AT_REST_FROM", 0)
    parts = played(SOFT, tasks.start(SOFT).first)
    edited = with_step(SOFT, 60, FAIL)
    recent.forget()
    recent.loaded(SOFT)
    with monkeypatch.context() as patch:
        for module, name in ((recent, "load"), (snapshots, "restore"), (snapshots, "save")):
            patch.delattr(module, name)
        add_steps(SOFT, 60, [FAIL])
        snapshot = parts[-2].snapshot._replace(has_earlier_steps=True)
        short = tasks.up_to_step(edited, snapshot, 60)
    assert snapshot.state not in pickle.dumps(short)
    first = short.after(snapshot)
    assert [each["step"] for each in frames_in([first])] == ["Fail zone-a"]
    whole = played(edited, tasks.start(edited).first)
    assert frames_in(parts[:-1] + played(edited, first)) == frames_in(whole)


def test_the_ending_says_after_which_time_a_step_needs_no_replay(monkeypatch):
    monkeypatch.setattr(tasks, "KEPT_AT_REST_FROM", 0)
    source = TEXTS["preemption-breaks-budget"]
    parts = played(source, tasks.start(source).first)
    ending = frames_in(parts)[-1]
    assert ending["restsAt"] == parts[-2].snapshot.time > ending["time"]


def test_only_a_change_of_later_steps_leaves_the_start_as_it_was():
    one = with_step(SOFT, 60, FAIL)
    two = with_step(one, 120, {"recover": {"zone": "zone-a"}})
    assert (change(SOFT, one), change(one, two), change(two, with_step(two, 90, FAIL))) == (
        60,
        120,
        90,
    )
    assert change(two, two.replace("at: 2m", "at: 3m")) == 120
    assert change(two, one) == 0  # it may have ended before any snapshot
    assert change(one, one) == math.inf
    assert change(one, two.replace("replicas: 6", "replicas: 7")) == 0
    assert change(one, two.replace("PerZone: 2", "PerZone: 3")) == 0
    claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}}
    assert change(one, with_step(one, 120, {"apply": [claim]})) == 0


@pytest.mark.django_db
async def test_the_page_keeps_the_slices_that_it_has_and_why_knows_the_new_step():
    source = LARGE.replace("6000", "700").replace("300", "70")
    edited = with_step(source, 60, FAIL)
    async with Socket() as socket:
        slices = [each for each in await socket.run(source, id=1) if "frames" in each]
        start, *rest = await socket.run(edited, id=2, after=1, slices=len(slices))
        events = events_in(slices[: start["keeps"]] + rest)
        assert (start["keeps"], events) == (len(slices) - 1, events_of(edited))

        last = max(number for number, event in enumerate(events) if event[1] == "Scheduled")
        await socket.ask(type="why", id=3, event=last)
        assert f"chose {events[last][2].split()[-1]}." in (await socket.reply())["html"]

        again = await socket.run(with_step(edited, 9000, FAIL), id=4, after=1, slices=9)
        assert again[0]["keeps"] == 0


@pytest.mark.django_db
async def test_undo_and_redo_resume_where_the_earlier_run_came_to_rest():
    source = LARGE.replace("6000", "700").replace("300", "70")
    one = with_step(source, 60, FAIL)
    two = with_step(one, 9000, {"recover": {"zone": "zone-a"}})
    slices, resumed = [], []
    async with Socket() as socket:
        for id, text in enumerate([source, one, two, one, source, one], start=1):
            start, *rest = await socket.run(text, id=id, after=id - 1, slices=len(slices))
            slices = slices[: start["keeps"]] + [each for each in rest if "frames" in each]
            assert events_in(slices) == events_of(text)
            resumed.append(start["keeps"] > 0)
    assert resumed == [False, *[True] * 5]
