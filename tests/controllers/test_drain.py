"""Drains, and the budgets that hold them back."""

import pytest

from tests.simulation.builders import (
    A,
    at,
    budget,
    daemon_set,
    deployment,
    job,
    play,
    pod,
    preferring,
    scale,
    timing,
)

DRAIN = at(60, drain={"node": A})
ON_A = preferring("a")
NEVER_READY = {"annotations": timing(startup="never"), **ON_A}


@pytest.mark.parametrize(
    ("limit", "evicted"),
    [
        ({"minAvailable": 3}, [60, 65, 70, 75]),
        ({"minAvailable": "30%"}, [60, 60, 65, 65]),
        ({"maxUnavailable": "51%"}, [60, 60, 60, 65]),
        ({"maxUnavailable": 0}, []),
    ],
)
def test_a_budget_sets_the_pace(limit, evicted):
    pods = [pod(f"p{number}", A, owner="ReplicaSet/web-1") for number in range(4)]
    run = play(deployment("web", 4), *pods, budget(**limit), steps=[DRAIN])
    assert run.times("Evicted") == evicted
    assert bool(run.stuck) == (not evicted)


def test_nodes_are_cordoned_together_and_drained_in_turn():
    pods = pod("p", A), pod("q", "worker-zone-a-2")
    run = play(*pods, daemon_set(), per_zone=2, steps=[at(60, drain={"zone": "zone-a"})])
    assert (run.times("NodeNotSchedulable"), run.times("Drained")) == ([60, 60], [90, 120])
    assert run.statuses() == {"Running": 6}


def test_a_blocked_drain_goes_on_once_there_are_more_replicas():
    run = play(deployment(pod=ON_A), budget(minAvailable=1), steps=[DRAIN, scale(302, 2)])
    assert (run.times("Evicted"), run.stuck) == ([310], [])


def test_always_allow_lets_unready_pods_go():
    lenient = budget(minAvailable=1, unhealthyPodEvictionPolicy="AlwaysAllow")
    assert play(deployment(pod=NEVER_READY), lenient, steps=[DRAIN]).times("Drained") == [90]


def test_a_pod_that_has_not_started_is_not_protected():
    slow = deployment(pod={"annotations": timing(startup="5m"), **ON_A})
    assert play(slow, budget(minAvailable=1), steps=[DRAIN]).times("Evicted") == [60]


def test_max_unavailable_protects_pods_without_replicas_for_good():
    [stuck] = play(job("web", ON_A), budget(maxUnavailable=1), steps=[DRAIN]).stuck
    assert stuck.endswith("only a whole number in minAvailable works for those")


def test_a_drain_of_a_dead_node_is_stuck_until_the_node_is_removed():
    steps = [at(30, fail={"node": A}), DRAIN]
    assert play(pod("p", A), steps=steps).stuck == [
        f"The drain of {A} is stuck: p is Terminating on {A}, which is down"
    ]
    assert play(pod("p", A), steps=[*steps, at(100, remove={"node": A})]).times("Drained") == [160]


def test_a_drain_under_way_is_not_stuck():
    slow = pod("p", A, terminationGracePeriodSeconds=3000)
    assert play(slow, steps=[DRAIN], until=2000).stuck == []


def test_a_blocked_drain_is_stuck_even_while_other_things_move():
    objects = (
        pod("p", A),
        budget(minAvailable=1),
        job(pod={"annotations": timing(runtime="9h"), "zone": "b"}),
    )
    assert play(*objects, steps=[DRAIN], until=300).stuck == []
    assert len(play(*objects, steps=[DRAIN]).stuck) == 1
