import asyncio
import json
import time

import pytest

import scheduler_core as sc
from playground.guard.errors import OverLimitError
from playground.runs import tasks
from playground.sharing.tasks import title_of
from playground.workers import pool
from scheduler_core.whatif import jobs
from tests.samples import SOFT, THREE_TIERS
from tests.sockets import Socket

pytestmark = pytest.mark.django_db

LARGE = SOFT.replace("replicas: 6", "replicas: 6000").replace("PerZone: 2", "PerZone: 300")


@pytest.fixture
async def socket():
    async with Socket() as socket:
        yield socket


def events_in(replies):
    frames = [frame for reply in replies for frame in reply.get("frames", ())]
    return [(frame["time"], e["reason"], e["message"]) for frame in frames for e in frame["events"]]


def events_of(source):
    events = sc.simulate(sc.load(source)).to_dict()["events"]
    return [(each["time"], each["reason"], each["message"]) for each in events]


async def test_the_stream_holds_the_very_events_of_simulate(socket):
    replies = await socket.run(THREE_TIERS)
    assert (replies[0]["type"], replies[0]["title"], replies[-1]["type"]) == (
        "start",
        "three-tiers",
        "end",
    )
    assert events_in(replies) == events_of(THREE_TIERS)


async def test_a_long_run_comes_in_batches_and_any_decision_can_be_explained(socket):
    replies = await socket.run(LARGE)
    events = events_in(replies)
    assert sum(reply["type"] == "frames" for reply in replies) > 1
    assert events == events_of(LARGE)

    last = max(number for number, event in enumerate(events) if event[1] == "Scheduled")
    await socket.ask(type="why", id=2, event=last)
    assert f"The scheduler chose {events[last][2].split()[-1]}." in (await socket.reply())["html"]


def test_the_frames_do_not_depend_on_where_the_slices_are_cut(monkeypatch):
    monkeypatch.setattr(tasks, "FIRST_SLICE_SECONDS", 60)
    whole = json.loads(tasks.start(THREE_TIERS).first.frames)
    monkeypatch.setattr(tasks, "FIRST_SLICE_SECONDS", 0)
    monkeypatch.setattr(tasks, "SLICE_SECONDS", 0)
    slices = [tasks.start(THREE_TIERS).first]
    while slices[-1].snapshot:
        slices.append(tasks.resume(THREE_TIERS, slices[-1].snapshot))

    assert len(slices) > 20
    assert [frame for each in slices for frame in json.loads(each.frames)] == whole


async def test_bad_text_gives_its_errors_and_the_socket_goes_on(socket):
    [reply] = await socket.run("kind: Pod\nmetadata: {name: a\n")
    assert (reply["type"], reply["errors"][0]["line"]) == ("errors", 2)
    assert (await socket.run(SOFT, id=2))[-1]["type"] == "end"


async def test_a_new_run_takes_the_place_of_the_last(socket):
    await socket.ask(type="run", id=1, source=LARGE)
    assert {reply["id"] for reply in await socket.run(SOFT, id=2)} == {2}
    assert await socket.receive_nothing(1)


async def test_a_message_that_is_no_request_is_refused_and_the_socket_goes_on(socket):
    await socket.ask(type="run", id=1)
    error = {"line": None, "message": "source cannot be used: Field required"}
    assert await socket.reply() == {"id": 1, "type": "errors", "errors": [error]}
    assert (await socket.run(SOFT, id=2))[-1]["type"] == "end"


async def test_another_sites_page_cannot_connect():
    assert not await Socket(origin=b"https://example.com").connect()


def test_work_past_the_time_limit_is_refused_and_its_worker_replaced(settings):
    settings.RUN_SECONDS = 0.3
    with pytest.raises(OverLimitError, match=r"limit of 0\.3 s"):
        pool.wait_for(time.sleep, 30)
    settings.RUN_SECONDS = 60
    assert pool.wait_for(title_of, SOFT) == "soft-spread"


def test_work_past_the_memory_limit_is_refused(settings):
    with pytest.raises(OverLimitError, match=r"ran out of memory.* MB"):
        pool.wait_for(bytearray, 2 * settings.WORKER_MEGABYTES * 2**20)


async def test_the_other_workers_read_a_large_text_while_its_run_starts(socket, monkeypatch):
    submit, submitted = pool.submit, []

    async def noting(task, *args, **options):
        submitted.append(task.__name__)
        result = await submit(task, *args, **options)
        submitted.append("done")
        return result

    monkeypatch.setattr(pool, "submit", noting)
    monkeypatch.setattr(pool, "SLOW_TO_LOAD", len(SOFT) - 1)
    await socket.run(SOFT, id=1)
    await socket.run(SOFT + "# edited\n", id=2)
    assert submitted[:2] == ["start", "read_ahead"]
    assert submitted.count("read_ahead") == 1


async def test_a_question_about_an_earlier_run_is_not_answered_from_the_latest(socket):
    await socket.run(SOFT, id=1)
    await socket.run(THREE_TIERS, id=2)
    for run, answer in (1, "errors"), (2, "console"):
        await socket.ask(type="console", id=3, run=run, line="get pods", event=0, time=0)
        assert (await socket.reply())["type"] == answer


@pytest.mark.parametrize(("replicas", "is_settled"), [(6, True), (20_000, False)])
def test_reading_ahead_settles_only_a_cluster_that_is_not_huge(replicas, is_settled):
    jobs.baseline_of.cache_clear()
    tasks.read_ahead(SOFT.replace("replicas: 6", f"replicas: {replicas}"))
    assert jobs.baseline_of.cache_info().currsize == is_settled


async def test_a_task_for_each_worker_answers_with_the_first_result(monkeypatch):
    never = asyncio.Event()
    calls = iter([never.wait(), asyncio.sleep(0, "the second worker's")])
    monkeypatch.setattr(pool, "submit", lambda *_, **__: next(calls))
    assert await asyncio.wait_for(pool.submit_to_each(str), 60) == "the second worker's"
