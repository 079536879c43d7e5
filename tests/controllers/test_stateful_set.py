"""Order, identity and claims."""

import pytest

from tests.simulation.builders import (
    A,
    at,
    claims,
    play,
    preferring,
    restart,
    scale,
    stateful_set,
    timing,
)

DB = "StatefulSet/db"
PARALLEL = {"podManagementPolicy": "Parallel"}


@pytest.mark.parametrize(
    ("fields", "made", "deleted"),
    [({}, [0, 5, 10], [60, 90]), (PARALLEL, [0, 0, 0], [60, 60])],
)
def test_it_grows_and_shrinks_in_order_or_at_once(fields, made, deleted):
    run = play(stateful_set("db", 3, **fields), steps=[scale(60, 1, DB)])
    assert (run.times("SuccessfulCreate"), run.times("SuccessfulDelete")) == (made, deleted)
    assert run.names() == ["db-0"]


@pytest.mark.parametrize("fields", [{}, PARALLEL])
def test_a_rollout_replaces_one_pod_at_a_time_from_the_top(fields):
    run = play(stateful_set("db", 3, minReadySeconds=10, **fields), steps=[restart(60, DB)])
    assert run.subjects("SuccessfulDelete") == ["db-2", "db-1", "db-0"]
    assert run.times("SuccessfulDelete") == [60, 105, 150]


def test_a_partition_counts_from_the_first_ordinal():
    strategy = {"rollingUpdate": {"partition": 2}}
    db = stateful_set("db", 3, ordinals={"start": 5}, updateStrategy=strategy)
    run = play(db, steps=[restart(60, DB)])
    assert (run.subjects("SuccessfulDelete"), run.stuck) == (["db-7"], [])


def test_on_delete_leaves_the_pods_alone():
    run = play(stateful_set(updateStrategy={"type": "OnDelete"}), steps=[restart(60, DB)])
    assert run.times("SuccessfulCreate") == [0]


def test_a_rollback_is_stuck_until_the_broken_pod_is_deleted():
    good, broken = stateful_set("db", 2), stateful_set("db", 2, {"zone": "x"})
    steps = [at(60, apply=[broken]), at(200, apply=[good])]
    [stuck] = play(good, steps=steps).stuck
    assert stuck.startswith("The rollout of StatefulSet/db is stuck: db-1 is Pending")
    assert stuck.endswith("delete that pod")
    freed = play(good, steps=[*steps, at(300, delete="Pod/db-1")])
    assert (freed.serving(), freed.stuck) == (2, [])


def test_a_pod_that_is_never_ready_holds_up_the_next():
    run = play(stateful_set("db", 3, {"annotations": timing(startup="never")}))
    assert run.stuck == ["StatefulSet/db is stuck: db-0 does not become Ready"]


@pytest.mark.parametrize(("retention", "zone"), [("Retain", "a"), ("Delete", "b")])
def test_a_retained_claim_brings_its_pod_back_to_its_zone(retention, zone):
    fields = {
        "volumeClaimTemplates": claims(),
        "persistentVolumeClaimRetentionPolicy": {"whenScaled": retention, "whenDeleted": retention},
    }
    first, second = (stateful_set(pod=preferring(each), **fields) for each in "ab")
    for ending in (scale(60, 0, DB), at(60, delete=DB)):
        assert play(first, steps=[ending, at(200, apply=[second])]).zones() == {zone: 1}


def test_deleting_a_claim_and_its_pod_moves_both():
    steps = [
        at(60, cordon={"node": A}),
        at(60, delete="PersistentVolumeClaim/data-db-0"),
        at(60, delete="Pod/db-0"),
    ]
    run = play(
        stateful_set(pod=preferring("a"), volumeClaimTemplates=claims()), zones="ab", steps=steps
    )
    assert run.zones() == {"b": 1}


def test_one_that_is_made_again_waits_for_the_old_pods_name():
    run = play(stateful_set(), steps=[at(60, delete=DB), at(70, apply=[stateful_set()])])
    assert (run.times("SuccessfulCreate"), run.serving(), run.warnings) == ([0, 90], 1, [])


def test_a_node_health_check_frees_the_pod_of_a_dead_node():
    steps = [at(60, fail={"zone": "zone-a"}), at(600, recover={"zone": "zone-a"})]
    run = play(stateful_set(pod=preferring("a")), zones="ab", steps=steps, outOfServiceAfter="2m")
    # Missed after 50 s, marked 120 s later, and collected 10 s after that.
    assert (run.times("SuccessfulCreate"), run.zones()) == ([0, 240], {"b": 1})
    assert all(node["taints"] == [] for node in run.result["nodes"])
