"""How long pods take to start, to run and to stop."""

import pytest

from tests.simulation.builders import (
    A,
    at,
    deployment,
    play,
    pod,
    timing,
)

DELETE = at(60, delete="Pod/p")


def test_a_workloads_own_startup_overrides_the_scenarios():
    slow = deployment("slow", pod={"annotations": timing(startup="2m")})
    instant = deployment("instant", pod={"annotations": timing(startup="0s")})
    run = play(deployment(), slow, instant, podStartup="7s")
    assert [run.times("Started", name) for name in ("web", "slow", "instant")] == [[7], [120], [0]]


def test_a_pod_that_is_never_ready_runs_without_serving():
    run = play(pod("p", annotations=timing(startup="never")))
    assert (run.statuses(), run.serving()) == ({"Running": 1}, 0)


@pytest.mark.parametrize(
    ("fields", "gone"),
    [
        ({}, 90),
        ({"terminationGracePeriodSeconds": 0}, 60),
        ({"annotations": timing(shutdown="4s")}, 64),
        ({"annotations": timing(shutdown="5m")}, 90),
        ({"annotations": timing(shutdown="never")}, 90),
    ],
)
def test_a_deleted_pod_stops_within_its_grace_period(fields, gone):
    assert play(pod("p", A, **fields), steps=[DELETE]).times("Deleted") == [gone]


def test_a_terminating_pod_holds_its_room():
    run = play(pod("p", A, cpu="3"), pod("q", cpu="3"), zones="a", steps=[DELETE])
    assert run.times("Scheduled", "q") == [90]


def test_a_finished_pod_gives_up_its_room():
    brief = pod("p", cpu="3", annotations=timing(runtime="1m"))
    run = play(brief, pod("q", cpu="3"), zones="a")
    assert (run.times("Scheduled", "q"), run.statuses("p")) == ([65], {"Succeeded": 1})


def test_a_deployments_pod_has_no_runtime():
    assert play(deployment(pod={"annotations": timing(runtime="1m")}), until=600).serving() == 1


def test_a_pod_bound_to_a_dead_node_starts_only_when_that_returns():
    steps = [
        at(0, fail={"node": A}),
        at(10, apply=[pod("p", zone="a")]),
        at(99, recover={"node": A}),
    ]
    run = play(steps=steps)
    assert (run.times("Scheduled"), run.times("Started")) == ([10], [104])


def test_a_bound_pod_keeps_its_stated_phase_and_readiness():
    unready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}
    run = play(pod("p", A, status=unready), pod("q", A, status={"phase": "Failed"}), until=600)
    assert (run.statuses(), run.serving()) == ({"Running": 1, "Failed": 1}, 0)
