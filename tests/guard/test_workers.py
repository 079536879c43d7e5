"""Heavy, abandoned and killed work. Linux's /proc tells what the workers are doing."""

import json
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.sync.client import connect

from tests.processes import cpu_seconds, group_of, is_yielding
from tests.samples import SOFT
from tests.simulation import builders as b
from tests.workshops.sockets import address

pytestmark = pytest.mark.long

ENVIRONMENT = {"PLAYGROUND_RUN_SECONDS": "600", "PLAYGROUND_MAX_EVENTS": "1000000000"}
ENDLESS = b.source(*(b.cron_job("* * * * *", name=f"tick-{n}") for n in range(20)), until="80000h")


def slow_workers(site):
    return list(filter(is_yielding, group_of(site.server.process.pid)))


def busy_workers(site):
    before = {pid: cpu_seconds(pid) for pid in slow_workers(site)}
    time.sleep(0.7)
    return [pid for pid, seconds in before.items() if cpu_seconds(pid) != seconds]


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline
    return found


def wait_for_rest(site):
    eventually(lambda: len(slow_workers(site)) == 2 and not busy_workers(site))


def test_a_small_run_passes_a_heavy_one_whose_killed_worker_fails_it_alone(site):
    wait_for_rest(site)
    with ThreadPoolExecutor() as threads:
        heavy = threads.submit(site.post, "simulate", ENDLESS)
        [worker] = eventually(lambda: busy_workers(site))
        assert site.post("simulate", SOFT).status_code == 200
        assert not heavy.done()
        os.kill(worker, signal.SIGKILL)
        reply = heavy.result()
    assert reply.status_code == 422
    assert "the worker died" in reply.json()["errors"][0]["message"]
    wait_for_rest(site)
    assert worker not in slow_workers(site)
    medium = b.source(b.deployment("web", 2100), per_zone=7)
    assert len(site.post("simulate", medium).json()["pods"]) == 2100


def test_a_request_that_is_hung_up_on_stops_its_worker(site):
    wait_for_rest(site)
    body = json.dumps({"source": ENDLESS})
    head = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", site.server.port)) as caller:
        caller.sendall(f"POST /api/v1/simulate/ HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        [worker] = eventually(lambda: busy_workers(site))
    eventually(lambda: worker not in slow_workers(site))


def begin(page):
    page.send(json.dumps({"type": "run", "id": 1, "source": ENDLESS}))
    assert json.loads(page.recv(90))["type"] == "start"


def test_a_closed_tab_stops_its_run(site):
    wait_for_rest(site)
    with connect(address(site, "/_/run/"), proxy=None, max_size=None, max_queue=None) as page:
        begin(page)
        eventually(lambda: busy_workers(site))
    wait_for_rest(site)


def test_a_run_waits_for_a_reader_that_does_not_read(site):
    options = {"proxy": None, "max_size": None, "max_queue": 1, "close_timeout": 0}
    with connect(address(site, "/_/run/"), **options) as page:
        begin(page)
        wait_for_rest(site)
        before = sum(map(cpu_seconds, slow_workers(site)))
        while sum(map(cpu_seconds, slow_workers(site))) == before:
            assert json.loads(page.recv(90))["type"] == "frames"
