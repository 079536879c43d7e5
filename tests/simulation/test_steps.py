"""What each step does, and when."""

import pytest

import scheduler_core as sc
from tests.simulation.builders import (
    ZONE,
    A,
    B,
    at,
    deployment,
    node,
    play,
    pod,
    preferring,
    scale,
    source,
    spread,
)


def expect(time, ready):
    return at(time, expect={"workload": "Deployment/web", "ready": ready})


def test_a_step_at_time_0_follows_the_first_placement():
    run = play(deployment(pod=preferring("a")), steps=[at(0, cordon={"node": A})])
    assert run.hosts() == {A: 1}


def test_steps_at_one_time_run_in_order_and_see_each_others_effects():
    steps = [at(60, cordon={"node": A}), scale(60, 1), at(60, uncordon={"node": A}), scale(60, 2)]
    assert play(deployment("web", 0, preferring("a")), zones="ab", steps=steps).hosts() == {
        A: 1,
        B: 1,
    }


def test_until_includes_what_is_due_at_that_time():
    steps = [scale(60, 2), scale(61, 3)]
    run = play(deployment(), steps=steps, until=60)
    assert (run.time, run.statuses()) == (60, {"Running": 1, "ContainerCreating": 1})


@pytest.mark.parametrize(
    ("loss", "serving", "pending"),
    [
        ("fail", {"b": 2, "c": 2}, 2),
        ("remove", {"b": 3, "c": 3}, 0),
        ("fill", {"a": 1, "b": 2, "c": 2}, 1),
    ],
)
def test_three_ways_to_lose_a_zone_have_three_outcomes(loss, serving, pending):
    steps = [at(60, **{loss: {"zone": "zone-a"}}), scale(600, 6)]
    run = play(
        deployment("web", 3, spread()), steps=steps if loss == "fill" else [scale(30, 6), steps[0]]
    )
    assert (run.zones(), run.statuses()["Pending"]) == (serving, pending)


def test_recover_empties_a_filled_node():
    steps = [
        at(10, fill={"node": A}),
        at(10, fill={"node": A}),
        scale(20, 1),
        at(60, recover={"node": A}),
    ]
    assert play(deployment("web", 0, {"cpu": "4"}), zones="a", steps=steps).times("Scheduled") == [
        60
    ]


def test_added_nodes_are_like_their_group_and_have_new_names():
    groups = [{"name": "big", "zones": ["zone-a", "zone-b"], "allocatable": {"cpu": "64"}}]
    steps = [
        at(10, remove={"selector": {}}),
        at(20, addNodes={"name": "big", "zones": ["zone-a"], "nodesPerZone": 2}),
        scale(30, 3),
    ]
    run = play(deployment("web", 0, {"cpu": "60"}), nodeGroups=groups, steps=steps)
    assert run.hosts() == {"big-zone-a-2": 1, "big-zone-a-3": 1}


def test_a_taint_replaces_its_namesake_and_untaint_may_name_an_effect():
    def taint(value, effect):
        return at(0, taint={"node": A, "key": "k", "value": value, "effect": effect})

    steps = [taint("1", "NoSchedule"), taint("2", "NoSchedule"), taint("3", "NoExecute")]
    run = play(steps=[*steps, at(0, untaint={"node": A, "key": "k", "effect": "NoExecute"})])
    assert run.nodes[A]["taints"] == [{"key": "k", "value": "2", "effect": "NoSchedule"}]


def test_a_label_lets_a_pending_pod_in():
    run = play(pod("p", zone="x"), steps=[at(60, label={"node": B, "labels": {ZONE: "zone-x"}})])
    assert (run.times("Scheduled"), run.hosts()) == ([60], {B: 1})


def test_applying_a_node_resizes_it_and_keeps_its_pods():
    run = play(
        pod("p", A, cpu="4"), pod("q", cpu="4"), zones="a", steps=[at(60, apply=[node(A, cpu="8")])]
    )
    assert run.hosts() == {A: 2}


def test_applying_a_pod_replaces_it():
    run = play(pod("p", A), steps=[at(60, apply=[pod("p", zone="b")])])
    assert (run.names(), run.hosts()) == (["p"], {B: 1})


@pytest.mark.parametrize("ref", ["Deployment/web", "Namespace/default"])
def test_deleting_an_owner_deletes_its_pods(ref):
    run = play(deployment("web", 2), steps=[at(60, delete=ref)])
    assert (run.times("Deleted"), run.pods(), run.warnings) == ([90, 90], [], [])


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        (at(60, fail={"zone": "a"}), "no node matches a; the zones are zone-a, zone-b and zone-c"),
        (at(60, delete="Pod/p"), "there is no Pod/default/p"),
        (scale(60, 2), "there is no Deployment/default/web"),
    ],
)
def test_a_step_that_finds_nothing_says_so(step, complaint):
    run = play(deployment(), steps=[at(30, delete="Deployment/web"), step])
    assert run.result["warnings"] == [
        {"line": 1, "message": f"this step does nothing: {complaint}"}
    ]


def test_an_expectation_counts_the_pods_that_really_serve():
    steps = [expect(5, 3), at(60, fail={"node": A}), expect(60, 2), expect(60, 3)]
    result = sc.simulate(sc.load(source(deployment("web", 3, spread()), steps=steps)))
    assert not result.passed
    assert result.to_dict()["failedExpectations"] == [
        {"line": 1, "message": "Deployment/web has 2 pods serving, and at least 3 are expected"}
    ]
    assert sc.simulate(sc.load(source(deployment(), steps=[expect(5, 1)]))).passed
