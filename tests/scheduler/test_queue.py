import pytest

from scheduler_core.scheduler.cycle import Cycle
from tests.scheduler.builders import (
    HOST,
    REQUIRED,
    TAINT,
    ZONE,
    Outcome,
    away_from,
    claim,
    configuration,
    explain,
    manifest,
    near,
    node,
    node_terms,
    pod,
    priority_class,
    spread,
    steps,
    storage_class,
    term,
    volume,
    volume_limit,
)

GATES = [{"name": "example.com/quota"}]
PROD = {"matchLabels": {"env": "prod"}}


def test_pods_are_tried_by_priority_and_then_by_arrival():
    outcome = Outcome(
        node("n1"),
        priority_class("high", 10),
        priority_class("low", -10),
        pod("last", priorityClassName="low"),
        pod("second"),
        pod("third"),
        pod("first", priorityClassName="high"),
    )
    assert [name for _, name in outcome.all("Scheduled")] == ["first", "second", "third", "last"]


def test_freed_room_goes_to_the_highest_priority_and_then_to_the_longest_wait():
    outcome = Outcome(
        node("n1"),
        priority_class("patient", 10, preemptionPolicy="Never"),
        pod("old", "4", on="n1"),
        pod("early", "2"),
        steps(
            {"at": 5, "apply": [pod("late", "2")]},
            {"at": 6, "apply": [pod("vip", "2", priorityClassName="patient")]},
            {"at": 10, "delete": "Pod/old"},
        ),
    )
    assert outcome.all("Scheduled") == [(40, "vip"), (40, "early")]


# What keeps `web` Pending, the step at 10 s that helps, and when it must be bound.
# A deleted pod takes 30 s to go.
WAKE_UPS = {
    "a node joins": ([node("n1"), pod("web", "6")], {"apply": [node("n2", cpu="8")]}, 10),
    "a node grows": ([node("n1"), pod("web", "6")], {"apply": [node("n1", cpu="8")]}, 10),
    "an uncordon": ([node("n1", unschedulable=True), pod("web")], {"uncordon": {"node": "n1"}}, 10),
    "a taint is lifted": (
        [node("n1", taints=[TAINT]), pod("web")],
        {"untaint": {"node": "n1", "key": "dedicated"}},
        10,
    ),
    "a taint takes the tolerated value": (
        [node("n1", taints=[TAINT]), pod("web", tolerations=[TAINT | {"value": "web"}])],
        {"taint": {"node": "n1", **TAINT, "value": "web"}},
        10,
    ),
    "a node gets the label": (
        [node("n1"), pod("web", nodeSelector={"disk": "ssd"})],
        {"label": {"node": "n1", "labels": {"disk": "ssd"}}},
        10,
    ),
    "a node gets the topology key": (
        [node("n1", None), pod("web", topologySpreadConstraints=spread("web"))],
        {"label": {"node": "n1", "labels": {ZONE: "a"}}},
        10,
    ),
    "room is freed": (
        [node("n1"), pod("old", "4", on="n1"), pod("web")],
        {"delete": "Pod/old"},
        40,
    ),
    "a pod slot is freed": (
        [node("n1", pods=1), pod("old", on="n1"), pod("web")],
        {"delete": "Pod/old"},
        40,
    ),
    "a port is freed": (
        [node("n1"), pod("old", on="n1", port=80), pod("web", port=80)],
        {"delete": "Pod/old"},
        40,
    ),
    "a companion arrives": (
        [node("n1"), pod("web", affinity=near(term("db")))],
        {"apply": [pod("db")]},
        10,
    ),
    "a pod that it avoids is gone": (
        [node("n1"), pod("old", on="n1"), pod("web", affinity=away_from(term("old")))],
        {"delete": "Pod/old"},
        40,
    ),
    "a pod that bars it is gone": (
        [node("n1"), pod("old", on="n1", affinity=away_from(term("web"))), pod("web")],
        {"delete": "Pod/old"},
        40,
    ),
    "a counted pod starts to terminate": (
        [
            node("n1"),
            node("n2", "b", taints=[TAINT]),
            pod("old", on="n1", app="web"),
            pod("web", topologySpreadConstraints=spread("web")),
        ],
        {"delete": "Pod/old"},
        10,
    ),
    "the empty zone is removed": (
        [
            node("n1"),
            node("n2", "b", taints=[TAINT]),
            pod("old", on="n1", app="web"),
            pod("web", topologySpreadConstraints=spread("web")),
        ],
        {"remove": {"zone": "b"}},
        10,
    ),
    "the empty zone is tainted, and taints are honoured": (
        [
            node("n1"),
            node("n2", "b", cpu="50m"),
            pod("old", on="n1", app="web"),
            pod("web", topologySpreadConstraints=spread("web", nodeTaintsPolicy="Honor")),
        ],
        {"taint": {"node": "n2", **TAINT}},
        10,
    ),
    "a namespace gets the label": (
        [
            node("n1"),
            pod("db", on="n1", namespace="shop"),
            pod("web", affinity=near(term("db", namespaceSelector=PROD))),
        ],
        {"apply": [manifest("v1", "Namespace", "shop", labels={"env": "prod"})]},
        10,
    ),
    "a namespace is deleted with its label": (
        [
            node("n1"),
            manifest("v1", "Namespace", "shop", labels={"env": "prod"}),
            pod("db", on="n1", namespace="shop", terminationGracePeriodSeconds=0),
            pod("web", affinity=away_from(term("db", namespaceSelector=PROD))),
        ],
        {"delete": "Namespace/shop"},
        10,
    ),
    "its claim is created": (
        [node("n1"), storage_class("disk"), pod("web", claims=["data"])],
        {"apply": [claim("data", "disk")]},
        10,
    ),
    "a volume is created": (
        [
            node("n1"),
            storage_class("local", provisioner="kubernetes.io/no-provisioner"),
            claim("data", "local"),
            pod("web", claims=["data"]),
        ],
        {"apply": [volume("disk", "local", reach=(HOST, "n1"))]},
        10,
    ),
    "the volume limit is raised": (
        [
            node("n1"),
            storage_class("disk"),
            volume_limit("n1", 0),
            claim("data", "disk"),
            pod("web", claims=["data"]),
        ],
        {"apply": [volume_limit("n1", 1)]},
        10,
    ),
    "a volume is detached": (
        [
            node("n1"),
            storage_class("disk"),
            volume_limit("n1", 1),
            claim("logs", "disk"),
            claim("data", "disk"),
            pod("old", claims=["logs"]),
            pod("web", claims=["data"]),
        ],
        {"delete": "Pod/old"},
        40,
    ),
    "the only user of its claim is gone": (
        [
            node("n1"),
            storage_class("disk"),
            claim("data", "disk", mode="ReadWriteOncePod"),
            pod("old", claims=["data"]),
            pod("web", claims=["data"]),
        ],
        {"delete": "Pod/old"},
        40,
    ),
}


@pytest.mark.parametrize(("objects", "step", "time"), WAKE_UPS.values(), ids=WAKE_UPS)
def test_a_pending_pod_is_bound_as_soon_as(objects, step, time):
    outcome = Outcome(*objects, steps({"at": 10, **step}))
    assert (0, "web") in outcome.all("FailedScheduling")
    assert (time, "web") in outcome.all("Scheduled")


@pytest.fixture
def attempts(monkeypatch):
    """The times at which `web` is tried."""
    times, attempt = [], Cycle.attempt

    def counted(cycle, tried, *arguments):
        if tried.name == "web":
            times.append(cycle.cluster.clock.now)
        return attempt(cycle, tried, *arguments)

    monkeypatch.setattr(Cycle, "attempt", counted)
    return times


ON_SSD = {"nodeAffinity": {REQUIRED: node_terms("disk", "ssd")}}
NO_HELP = {
    "another pod is bound": (pod("web", "3"), {"apply": [pod("small")]}),
    "too little room is freed": (pod("web", "3"), {"delete": "Pod/little"}),
    "a label, when it lacks room": (
        pod("web", "3"),
        {"label": {"node": "n1", "labels": {"a": "b"}}},
    ),
    "a new taint": (pod("web", "3"), {"taint": {"node": "n1", **TAINT}}),
    "a volume, when it has no claim": (pod("web", "3"), {"apply": [volume("disk")]}),
    "room, when it lacks a label": (pod("web", affinity=ON_SSD), {"delete": "Pod/big"}),
    "a stranger leaves": (pod("web", affinity=away_from(term("big"))), {"delete": "Pod/little"}),
}


@pytest.mark.parametrize(("web", "step"), NO_HELP.values(), ids=NO_HELP)
def test_a_pending_pod_sleeps_through(web, step, attempts):
    running = pod("big", "3", on="n1"), pod("little", on="n1")
    Outcome(node("n1"), *running, web, steps({"at": 10, **step}), until=200)
    assert attempts == [0]


def test_the_periodic_retry_refreshes_the_message_and_then_stops(attempts):
    outcome = Outcome(
        node("n1"), pod("web", "6"), steps({"at": 10, "taint": {"node": "n1", **TAINT}}), until=2000
    )
    assert attempts == [0, 300]
    assert "1 node(s) had untolerated taint(s)" in outcome.pods["web"]["message"]


def test_a_pod_that_fails_in_the_same_words_is_reported_once(attempts):
    outcome = Outcome(node("n1"), pod("web", "6"), steps({"at": 10, "apply": [node("n1")]}))
    assert attempts == [0, 10]
    assert outcome.all("FailedScheduling") == [(0, "web")]


def test_a_deleted_pod_leaves_the_queue():
    outcome = Outcome(
        node("n1"),
        pod("web", "6"),
        steps({"at": 10, "delete": "Pod/web"}, {"at": 20, "apply": [node("n2", cpu="8")]}),
    )
    assert outcome.all("Scheduled") == []


def test_a_gated_pod_waits_until_its_gates_are_gone(attempts):
    objects = node("n1"), pod("web", schedulingGates=GATES)
    assert explain(*objects)["message"] == "waiting for scheduling gates: [example.com/quota]"
    outcome = Outcome(*objects, steps({"at": 10, "apply": [pod("web")]}))
    assert attempts == [10]
    assert outcome.placed("web") == (10, "n1")


def test_gates_hold_nothing_when_their_plugin_is_off():
    profile = {"plugins": {"preEnqueue": {"disabled": [{"name": "SchedulingGates"}]}}}
    outcome = Outcome(node("n1"), pod("web", schedulingGates=GATES), configuration(profile))
    assert outcome.placed("web") == (0, "n1")


def test_a_pod_for_an_unknown_scheduler_stays_pending_with_a_warning():
    outcome = Outcome(node("n1"), pod("web", schedulerName="volcano"))
    assert outcome.pods["web"]["status"] == "Pending"
    assert outcome.pods["web"]["message"] == "no scheduler is named volcano"
    assert "no profile is named volcano" in outcome.warnings[0]["message"]


def test_a_pod_waits_for_the_first_node():
    outcome = Outcome(pod("web"), steps({"at": 10, "apply": [node("n1")]}))
    [failure] = [each for each in outcome.events if each["reason"] == "FailedScheduling"]
    assert failure["message"] == "no nodes available to schedule pods"
    assert outcome.placed("web") == (10, "n1")
