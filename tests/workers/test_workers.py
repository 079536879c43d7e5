"""Heavy, abandoned and killed work. Linux's /proc tells what the workers are doing."""

import json
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.client import eventually
from tests.processes import cpu_seconds, group_of, is_asleep, is_yielding
from tests.samples import SOFT
from tests.simulation import builders as b

pytestmark = pytest.mark.long

ENVIRONMENT = {"PLAYGROUND_RUN_SECONDS": "600", "PLAYGROUND_MAX_EVENTS": "1000000000"}
ENDLESS = b.source(*(b.cron_job("* * * * *", name=f"tick-{n}") for n in range(20)), until="80000h")


def slow_workers(site):
    return list(filter(is_yielding, group_of(site.process.pid)))


def time_used(site):
    return {pid: cpu_seconds(pid) for pid in slow_workers(site)}


def wait_for_rest(site):
    """Returns the processor time that each slow worker has used."""

    def at_rest():
        before = time_used(site)
        for _ in range(10):
            time.sleep(0.05)
            if not all(map(is_asleep, [site.process.pid, *before])):
                return None
        return len(before) == 2 and time_used(site) == before and before

    return eventually(at_rest)


def busy_worker(site, before):
    """The first to use a whole second more of the processor, however long that takes."""
    return eventually(
        lambda: next((pid for pid, used in before.items() if cpu_seconds(pid) > used + 1), None)
    )


def test_a_small_run_passes_a_heavy_one_whose_killed_worker_fails_it_alone(site):
    before = wait_for_rest(site)
    with ThreadPoolExecutor() as threads:
        heavy = threads.submit(site.send_source, "simulate", ENDLESS)
        worker = busy_worker(site, before)
        assert site.send_source("simulate", SOFT).status_code == 200
        assert not heavy.done()
        os.kill(worker, signal.SIGKILL)
        reply = heavy.result()
    assert reply.status_code == 422
    assert reply.json()["errors"][0]["message"] == "the worker died before it answered; try again"
    wait_for_rest(site)
    assert worker not in slow_workers(site)
    medium = b.source(b.deployment("web", 2100), per_zone=7)
    assert len(site.send_source("simulate", medium).json()["pods"]) == 2100


def test_idle_workers_that_are_killed_fail_no_request(site):
    medium = b.source(b.deployment("web", 2100), per_zone=7)
    for _ in range(2):
        for worker in wait_for_rest(site):
            os.kill(worker, signal.SIGKILL)
        eventually(lambda: not slow_workers(site))
        with ThreadPoolExecutor() as threads:
            replies = threads.map(site.send_source, ["simulate"] * 2, [medium] * 2)
            assert [each.status_code for each in replies] == [200, 200]


def test_a_request_that_is_hung_up_on_stops_its_worker(site):
    before = wait_for_rest(site)
    body = json.dumps({"source": ENDLESS})
    head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", site.port)) as caller:
        caller.sendall(f"POST /api/v1/simulate/ HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        worker = busy_worker(site, before)
    eventually(lambda: worker not in slow_workers(site))


def begin(page):
    page.send(json.dumps({"type": "run", "id": 1, "source": ENDLESS}))
    assert json.loads(page.recv(90))["type"] == "start"


def test_a_closed_tab_stops_its_run(site):
    before = wait_for_rest(site)
    with site.socket("/_/run/", max_queue=None) as page:
        begin(page)
        busy_worker(site, before)
    wait_for_rest(site)


def test_a_run_waits_for_a_reader_that_does_not_read(site):
    with site.socket("/_/run/", max_queue=1, close_timeout=0) as page:
        begin(page)
        before = wait_for_rest(site)
        while time_used(site) == before:
            assert json.loads(page.recv(90))["type"] == "frames"
