"""A dump starts as it is, and its pods are replaced whether or not their owners are in it."""

import pytest

from tests.simulation.builders import (
    A,
    B,
    C,
    at,
    cron_job,
    daemon_set,
    deployment,
    job,
    owned_by,
    play,
    pod,
    scale,
    stateful_set,
    workload,
)

HASH = {"pod-template-hash": "abc"}
DRAIN = at(60, drain={"node": A})


def running(owner="ReplicaSet/web-abc", labels=HASH):
    return [
        pod(f"web-abc-{n}", where, owner=owner, labels=labels) for n, where in enumerate((A, B))
    ]


def replica_set(name="web-abc", replicas=2, owner="Deployment/web", **pod_fields):
    written = workload("ReplicaSet", "web", pod_fields, replicas=replicas)
    stamp = {"pod-template-hash": name.rpartition("-")[2]}
    written["spec"]["template"]["metadata"]["labels"] |= stamp
    written["spec"]["selector"]["matchLabels"] |= stamp
    written["metadata"] = {"name": name, "labels": {"app": "web"}}
    written["metadata"]["ownerReferences"] = owned_by(owner) if owner else []
    return written


DUMPS = {
    "whole": [deployment("web", 2), replica_set(), *running()],
    "no ReplicaSet": [deployment("web", 2), *running()],
    "no Deployment": [replica_set(), *running()],
    "only pods": running(),
    "no references": [deployment("web", 2), replica_set(owner=None), *running(None)],
    "only the hash": [deployment("web", 2), *running(None)],
    "no hash": [deployment("web", 2), *running(labels={})],
    "another name": [deployment("web", 2), *running("ReplicaSet/frontend", {})],
    "a direct reference": [deployment("web", 2), *running("Deployment/web", {})],
    "with history": [
        deployment("web", 2),
        replica_set("web-old", 0, image="app:0"),
        replica_set(),
        *running(),
    ],
}


@pytest.mark.parametrize("name", DUMPS)
def test_a_deployments_pods_are_neither_doubled_nor_lost(name):
    run = play(*DUMPS[name], steps=[DRAIN, scale(200, 3)])
    assert (run.times("SuccessfulCreate"), run.times("SuccessfulDelete")) == ([60, 200], [])
    assert {each["owner"] for each in run.pods()} == {"Deployment/web"}


def test_inferred_owners_are_named():
    assert play(*running()).warnings == [
        "these owners are not here, so are inferred from their pods: Deployment/web"
    ]


def test_an_edited_template_in_a_dump_starts_a_rollout():
    run = play(deployment("web", 2, {"image": "app:2"}), replica_set(), *running())
    assert run.times("SuccessfulDelete") == [5, 10]


def test_a_pending_pod_beside_old_replica_sets_is_no_stuck_rollout():
    pending = pod("p", owner="ReplicaSet/web-abc", labels=HASH, zone="x")
    history = replica_set("web-old", 0, image="app:0")
    assert (
        play(deployment("web", 3), history, replica_set(replicas=3), *running(), pending).stuck
        == []
    )


def test_a_deleted_replica_set_is_made_anew_by_its_deployment():
    run = play(*DUMPS["whole"], steps=[at(60, delete="ReplicaSet/web-abc")])
    assert (run.serving(), run.names("web-abc")) == (2, [])


def test_a_deployment_undoes_the_scaling_of_its_replica_set():
    assert play(*DUMPS["whole"], steps=[scale(60, 5, "ReplicaSet/web-abc")]).serving() == 2


def test_a_bare_pod_is_not_a_deployments():
    assert play(deployment(), pod("p", A)).serving() == 2


@pytest.mark.parametrize(
    ("owner", "made"),
    [
        ("ReplicaSet/db", 60),
        ("ReplicationController/db", 60),
        ("Job/db", 60),
        ("Rollout/db", 60),
        ("StatefulSet/db", 90),
    ],
)
def test_a_missing_owner_replaces_an_evicted_pod(owner, made):
    run = play(
        pod("db-0", A, owner=owner, cpu="3"), pod("other", B, "other", cpu="3"), steps=[DRAIN]
    )
    assert (run.times("SuccessfulCreate"), run.hosts("db")) == ([made], {C: 1})
    assert run.pods("db")[0]["owner"] == owner


@pytest.mark.parametrize("owner", ["DaemonSet/logs", f"Node/{A}"])
def test_a_pod_that_belongs_to_its_node_returns_there_when_it_may(owner):
    taint = {"node": A, "key": "bad"}
    steps = [at(60, taint={**taint, "effect": "NoExecute"}), at(200, untaint=taint)]
    run = play(pod("logs-1", A, owner=owner), steps=steps)
    assert (run.times("SuccessfulCreate"), run.hosts()) == ([200], {A: 1})
    assert play(pod("logs-1", A, owner=owner), steps=[at(60, remove={"node": A})]).pods() == []


def test_an_inferred_stateful_set_is_stuck_on_a_dead_node_too():
    run = play(pod("db-0", A, owner="StatefulSet/db"), steps=[at(60, fail={"node": A})])
    assert run.stuck == [f"StatefulSet/db is stuck: db-0 is Terminating on {A}, which is down"]


def test_an_inferred_stateful_set_can_be_scaled_only_once_it_is_applied():
    steps = [scale(30, 3, "StatefulSet/db"), at(60, apply=[stateful_set("db", 2)])]
    run = play(pod("db-0", A, "db", "StatefulSet/db"), steps=steps)
    assert (run.subjects("SuccessfulCreate"), run.names()) == (["db-1"], ["db-0", "db-1"])
    assert "StatefulSet/db is known only from its pods" in run.warnings[1]


@pytest.mark.parametrize(
    "written", [stateful_set("db"), daemon_set("db", {"zone": "a"}), job("db")]
)
def test_each_kind_keeps_its_running_pod(written):
    run = play(written, pod("db-0", A, "db", f"{written['kind']}/db"))
    assert (run.names(), run.times("SuccessfulCreate")) == (["db-0"], [])


def test_a_finished_job_does_not_run_again():
    done = job() | {
        "status": {"succeeded": 1, "conditions": [{"type": "Complete", "status": "True"}]}
    }
    assert play(done).pods() == []


@pytest.mark.parametrize("has_job", [True, False])
def test_a_cron_jobs_running_pod_finishes(has_job):
    written = job("tick-1")
    written["metadata"]["ownerReferences"] = owned_by("CronJob/tick")
    run = play(cron_job("@daily"), *[written] * has_job, pod("p", A, "tick", "Job/tick-1"))
    assert (run.times("PodCompleted"), run.pods()[0]["owner"]) == ([60], "CronJob/tick")


def test_a_terminating_pod_takes_what_is_left_of_its_grace_period():
    times = {
        "creationTimestamp": "2025-03-01T12:00:00Z",
        "deletionTimestamp": "2025-03-01T12:00:12Z",
    }
    assert play(pod("p", A, metadata=times)).times("Deleted") == [12]


def test_an_unwritten_daemon_set_takes_new_nodes_that_are_like_its_own():
    pods = [pod(f"agent-{n}", node, owner="DaemonSet/agent") for n, node in enumerate((A, B))]
    steps = [at("1m", upgrade={"selector": {}}), at("1h", addNodes={"labels": {"pool": "other"}})]
    outcome = play(*pods, steps=steps)
    assert outcome.zones("agent") == {"a": 1, "b": 1}
    assert not outcome.hosts("agent").keys() & {A, B}


def test_siblings_in_a_dump_keep_their_own_requests():
    siblings = [
        pod(f"web-abc-{n}", where, owner="ReplicaSet/web-abc", labels=HASH, cpu=cpu)
        for n, (where, cpu) in enumerate(((A, "4"), (B, "1"), (C, "4")))
    ]
    run = play(*siblings, pod("new", app="new", cpu="2"))
    assert [each["node"] for each in run.pods("new")] == [B]
