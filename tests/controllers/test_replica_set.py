"""Which pods a ReplicaSet gives up."""

import pytest

from tests.simulation.builders import (
    A,
    B,
    at,
    deployment,
    play,
    pod,
    scale,
    workload,
)

UNREADY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "False"}]}
OWNER = "ReplicaSet/web-1"


def cost(amount):
    return {"annotations": {"controller.kubernetes.io/pod-deletion-cost": str(amount)}}


def since(day):
    condition = {
        "type": "Ready",
        "status": "True",
        "lastTransitionTime": f"2025-03-{day}T00:00:00Z",
    }
    return {"status": {"phase": "Running", "conditions": [condition]}}


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_scaling_down(seed):
    pods = [
        pod("unbound", None, owner=OWNER, zone="x"),
        pod("starting", "n1", owner=OWNER, status={"phase": "Pending"}),
        pod("unready", "n1", owner=OWNER, status=UNREADY),
        pod("cheap", "n1", owner=OWNER, **cost(-1)),
        pod("crowded", "n2", owner=OWNER, **since(10)),
        pod("young", "n3", owner=OWNER, **since(28)),
        pod("old", "n4", owner=OWNER, **since(10)),
        pod("dear", "n2", owner=OWNER, **cost(5)),
    ]
    steps = [scale(10 * number, len(pods) - number) for number in range(1, len(pods) + 1)]
    run = play(deployment("web", len(pods)), *pods, steps=steps, seed=seed)
    assert run.subjects("SuccessfulDelete") == [each["metadata"]["name"] for each in pods]


def test_without_a_deployment_crowding_does_not_count():
    pods = pod("p", A, **since(10)), pod("q", A, **since(10)), pod("young", B, **since(28))
    run = play(workload("ReplicaSet", "web", replicas=2), *pods)
    assert run.subjects("SuccessfulDelete") == ["young"]


def test_a_deleted_pod_is_replaced_before_it_is_gone():
    run = play(workload("ReplicaSet", "web"), pod("p", A), steps=[at(60, delete="Pod/p")], until=65)
    assert run.statuses() == {"Terminating": 1, "Running": 1}
