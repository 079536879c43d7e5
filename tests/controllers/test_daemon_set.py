"""One pod on each node."""

import pytest

from tests.simulation.builders import (
    ZONE,
    A,
    B,
    C,
    at,
    daemon_set,
    play,
    restart,
    rolling,
)

RESTART = restart(60, "DaemonSet/logs")


@pytest.mark.parametrize(
    ("strategy", "made", "deleted"),
    [
        ({}, [90, 125, 160], [60, 95, 130]),
        (rolling(0, "50%"), [90, 90, 125], [60, 60, 95]),
        (rolling(1, 0), [60, 65, 70], [65, 70, 75]),
        ({"type": "OnDelete"}, [], []),
    ],
)
def test_the_pace_of_a_rollout(strategy, made, deleted):
    run = play(daemon_set(updateStrategy=strategy), steps=[RESTART])
    assert (run.times("SuccessfulCreate")[3:], run.times("SuccessfulDelete")) == (made, deleted)
    assert run.hosts() == {A: 1, B: 1, C: 1}


def test_a_broken_template_takes_down_only_one_node():
    run = play(daemon_set(), steps=[at(60, apply=[daemon_set(pod={"cpu": "9"})])])
    assert run.statuses() == {"Running": 2, "Pending": 1}
    assert "Insufficient cpu" in run.stuck[0]


def test_a_dead_node_blocks_a_rollout_unless_it_surges():
    steps = [at(10, fail={"node": A}), restart(100, "DaemonSet/logs")]
    [stuck] = play(daemon_set(), steps=steps).stuck
    assert stuck.endswith(f"is Terminating on {A}, which is down")
    surging = play(daemon_set(updateStrategy=rolling(1, 0)), steps=steps)
    assert (surging.times("Started")[3:], surging.stuck) == ([105, 110], [])


def test_it_follows_the_nodes_labels():
    steps = [
        at(60, label={"node": B, "labels": {ZONE: "zone-a"}}),
        at(60, label={"node": A, "labels": {ZONE: None}}),
    ]
    assert play(daemon_set(pod={"zone": "a"}), steps=steps).hosts() == {B: 1}


def test_a_deleted_one_takes_no_new_nodes():
    assert (
        play(daemon_set(), steps=[at(60, delete="DaemonSet/logs"), at(70, addNodes={})]).pods()
        == []
    )
