"""A node goes silent, is tainted, loses its pods, and returns or is removed."""

import pytest

from tests.simulation.builders import (
    UNREACHABLE,
    A,
    at,
    budget,
    deployment,
    node,
    play,
    pod,
    preferring,
    stateful_set,
    tolerating,
)

FAIL_A = at(60, fail={"node": A})
ON_A = {"zone": "a"}
OUT_OF_SERVICE = {"node": A, "key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}


def failing(*numbers):
    return [at(60, fail={"node": f"worker-zone-a-{number}"}) for number in numbers]


def test_a_pod_stops_serving_at_once_but_its_node_is_missed_only_after_50_s():
    early, late = (play(deployment(pod=ON_A), steps=[FAIL_A], until=t) for t in (109, 110))
    assert (early.nodes[A]["ready"], early.taints(A), early.serving()) == (True, [], 0)
    assert not late.nodes[A]["ready"]
    assert late.taints(A) == ["unreachable:NoExecute", "unreachable:NoSchedule"]
    assert late.statuses() == {"Running": 1}


@pytest.mark.parametrize(
    ("rules", "evicted"),
    [({}, [410]), (tolerating(UNREACHABLE, 7), [117]), (tolerating(UNREACHABLE), [])],
)
def test_a_pod_is_evicted_when_its_toleration_runs_out(rules, evicted):
    assert play(pod("p", A, **rules), steps=[FAIL_A]).times("TaintManagerEviction") == evicted


def test_an_evicted_pod_stays_terminating_until_its_node_returns():
    assert play(pod("p", A), steps=[FAIL_A]).statuses() == {"Terminating": 1}
    back = play(pod("p", A), steps=[FAIL_A, at(900, recover={"node": A})])
    assert (back.times("Deleted"), back.taints(A)) == ([900], [])


def test_a_short_silence_goes_unnoticed():
    run = play(pod("p", A), steps=[FAIL_A, at(109, recover={"node": A})])
    assert (run.times("NodeNotReady"), run.times("ServingAgain")) == ([], [109])


def test_a_second_failure_starts_the_countdown_afresh():
    steps = [FAIL_A, at(400, recover={"node": A}), at(401, fail={"node": A})]
    assert play(pod("p", A), steps=steps).times("TaintManagerEviction") == [751]


def test_each_zone_has_its_own_rate_limit():
    run = play(per_zone=3, steps=[at(60, fail={"zone": f"zone-{each}"}) for each in "ab"])
    assert run.times("TaintedNoExecute") == [110, 110, 120, 120, 130, 130]


def test_evictions_resume_when_a_small_zone_is_healthy_enough_again():
    run = play(per_zone=4, steps=[*failing(1, 2, 3), at(300, recover={"node": A})])
    assert run.times("TaintedNoExecute") == [310, 320]
    assert run.messages("ZoneDisruption") == [
        "3 of the 4 nodes of zone-a are down, so the node controller stops evicting there"
    ]


def test_a_large_unhealthy_zone_is_evicted_slowly():
    run = play(zones="ab", per_zone=51, steps=failing(*range(1, 30)), until=400)
    assert run.times("TaintedNoExecute") == [110, 210, 310]


def test_the_last_zone_to_fail_calls_off_the_evictions_in_the_others():
    run = play(pod("p", A), steps=[FAIL_A, at(200, fail={"selector": {}})])
    assert (run.statuses(), run.taints(A)) == ({"Running": 1}, ["unreachable:NoSchedule"])


def test_a_lifted_eviction_taint_comes_back():
    run = play(steps=[FAIL_A, at(200, untaint={"node": A, "key": UNREACHABLE})])
    assert run.times("TaintedNoExecute") == [110, 200]
    assert len(run.taints(A)) == 2


def test_a_removed_nodes_pods_are_collected_after_a_minute():
    steps = [at(60, remove={"node": A})]
    early = play(pod("p", A), steps=steps, until=119)
    assert (early.statuses(), early.serving(), A in early.nodes) == ({"Running": 1}, 0, False)
    assert play(pod("p", A), steps=steps).times("GarbageCollected") == [120]


def test_a_node_that_rejoins_in_time_keeps_its_pods():
    run = play(pod("p", A), steps=[at(60, remove={"node": A}), at(90, apply=[node(A)])])
    assert run.hosts() == {A: 1}


def test_the_out_of_service_taint_frees_a_stuck_pod():
    run = play(stateful_set(pod=preferring("a")), steps=[FAIL_A, at(200, taint=OUT_OF_SERVICE)])
    assert (run.times("GarbageCollected"), run.serving()) == ([210], 1)


def test_the_out_of_service_taint_forces_nothing_on_a_ready_node():
    run = play(pod("p", A), steps=[at(60, taint=OUT_OF_SERVICE)])
    assert (run.times("GarbageCollected"), run.times("Deleted")) == ([], [90])


@pytest.mark.parametrize(("ready", "key"), [("False", "not-ready"), ("Unknown", "unreachable")])
def test_a_pod_stated_ready_on_a_node_that_is_not_serves_only_after_recovery(ready, key):
    objects = node("n", ready=ready), pod("p", "n", status={"phase": "Running"})
    down = play(*objects, until=299)
    assert (down.statuses(), down.serving()) == ({"Running": 1}, 0)
    assert down.taints("n") == [f"{key}:NoExecute", f"{key}:NoSchedule"]
    assert play(*objects).times("TaintManagerEviction") == [300]
    assert play(*objects, steps=[at(60, recover={"node": "n"})]).hosts() == {"n": 1}


def test_a_pod_stated_ready_on_a_node_that_is_not_does_not_count_for_its_budget():
    objects = node("n", ready="False"), pod("p", "n"), pod("q", A), budget(minAvailable=1)
    assert play(*objects, steps=[at(0, drain={"node": A})]).hosts() == {A: 1}
