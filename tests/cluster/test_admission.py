import pytest

import scheduler_core as sc
from scheduler_core.cluster.admission import ForbiddenError
from scheduler_core.cluster.state import Cluster
from tests.scheduler.builders import (
    Outcome,
    away_from,
    container,
    deployment,
    manifest,
    node,
    pod,
    priority_class,
    spread,
    term,
    text_of,
)


def admitted(written, *others, is_new=True):
    cluster = Cluster(seed=1, epoch=0)
    first, *rest = (
        entry.object for entry in sc.load(text_of(written, *others, node("n1"))).entries
    )
    for each in rest:
        cluster.put(each)
    return cluster.shape_of(first.namespace, first.metadata.labels, first.spec, is_new=is_new)


def limit_range(kind="Container", namespace=None, **item):
    spec = {"limits": [{"type": kind, **item}]}
    return manifest("v1", "LimitRange", "limits", namespace=namespace, spec=spec)


def runtime_class(**fields):
    return manifest("node.k8s.io/v1", "RuntimeClass", "kata", handler="kata", **fields)


def cpu(amount):
    return {"cpu": amount}


def asking(name="app", request=None, limit=None):
    sides = {"requests": request, "limits": limit}
    return container(name, **{side: cpu(amount) for side, amount in sides.items() if amount})


def web(*containers, **fields):
    return pod("web", containers=list(containers) or [asking()], **fields)


SIDECAR = asking("proxy", "300m") | {"restartPolicy": "Always"}
REQUESTS = {
    "a limit stands for a missing request": ([web(asking(limit="2"))], 2000),
    "containers add up": ([web(asking("a", "1"), asking("b", "500m"))], 1500),
    "an init container runs alone": (
        [web(asking("a", "1"), initContainers=[asking("i", "2")])],
        2000,
    ),
    "a sidecar runs beside later init containers": (
        [web(asking("a", "1"), initContainers=[SIDECAR, asking("i", "2")])],
        2300,
    ),
    "a sidecar does not run beside earlier ones": (
        [web(asking("a", "1"), initContainers=[asking("i", "2"), SIDECAR])],
        2000,
    ),
    "a pod-level request wins": ([web(asking("a", "1"), resources={"requests": cpu("3")})], 3000),
    "overhead is added": (
        [
            web(asking("a", "1"), runtimeClassName="kata"),
            runtime_class(overhead={"podFixed": cpu("250m")}),
        ],
        1250,
    ),
    "defaultRequest": ([web(), limit_range(defaultRequest=cpu("200m"), default=cpu("1"))], 200),
    "the default limit": ([web(), limit_range(default=cpu("1"), max=cpu("2"))], 1000),
    "the maximum": ([web(), limit_range(max=cpu("2"), min=cpu("100m"))], 2000),
    "the minimum": ([web(), limit_range(min=cpu("100m"))], 100),
    "its own limit before a default": (
        [web(asking(limit="3")), limit_range(defaultRequest=cpu("1"))],
        3000,
    ),
    "no default of another namespace": (
        [web(), limit_range(namespace="shop", default=cpu("1"))],
        0,
    ),
    "a Pod range allows a container without a limit": (
        [web(asking("a", limit="1"), asking("b", "2")), limit_range("Pod", min=cpu("1"))],
        3000,
    ),
}


@pytest.mark.parametrize(("objects", "millicores"), REQUESTS.values(), ids=REQUESTS)
def test_the_request_follows_from(objects, millicores):
    assert admitted(*objects).requests.get("cpu", 0) == millicores


REFUSALS = {
    "minimum cpu usage per Container is 200m": (
        web(asking("a", "100m")),
        limit_range(min=cpu("200m")),
    ),
    "maximum cpu usage per Container is 1": (web(asking(limit="2")), limit_range(max=cpu("1"))),
    "its cpu request of 2 is above the LimitRange's default limit of 1": (
        web(asking("a", "2")),
        limit_range(default=cpu("1")),
    ),
    "cpu max limit to request ratio per Container is 2": (
        web(asking("a", "1", "3")),
        limit_range(maxLimitRequestRatio=cpu("2")),
    ),
    "maximum cpu usage per Pod is 3": (
        web(asking("a", limit="2"), asking("b", limit="2")),
        limit_range("Pod", max=cpu("3")),
    ),
    "maximum cpu usage per Pod is 2": (
        web(asking(limit="1"), initContainers=[asking("i", "1", "3")]),
        limit_range("Pod", max=cpu("2")),
    ),
    "maximum cpu usage per Pod is 4": (web(asking("a", "1")), limit_range("Pod", max=cpu("4"))),
    "its nodeSelector and its RuntimeClass disagree on disk": (
        web(runtimeClassName="kata", nodeSelector={"disk": "hdd"}),
        runtime_class(scheduling={"nodeSelector": {"disk": "ssd"}}),
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_pod_is_refused_as(message):
    with pytest.raises(ForbiddenError) as refusal:
        admitted(*REFUSALS[message])
    assert str(refusal.value) == message


def test_a_refused_workload_has_no_pods_and_a_warning():
    outcome = Outcome(node("n1"), limit_range(min=cpu("1")), deployment("web", 2, "100m"))
    assert outcome.pods == {}
    assert outcome.all("FailedCreate") == [(0, "web")]
    assert "minimum cpu usage per Container is 1" in outcome.warnings[0]["message"]


def test_a_running_pod_came_before_the_clusters_limits_and_default_class():
    later = limit_range(min=cpu("1")), priority_class("usual", 7, globalDefault=True)
    shape = admitted(web(asking("a", "100m")), *later, is_new=False)
    assert (shape.requests["cpu"], shape.priority) == (100, 0)


def test_priority_comes_from_the_named_class_or_else_the_default_one():
    classes = priority_class("usual", 7, globalDefault=True), priority_class("high", 100)
    assert admitted(web(), *classes).priority == 7
    assert admitted(web(priorityClassName="high"), *classes).priority == 100
    assert admitted(web(priorityClassName="system-node-critical")).priority == 2_000_001_000


@pytest.mark.parametrize(
    ("stated", "seconds"),
    [
        ([], {"not-ready": 300, "unreachable": 300}),
        (
            [
                {
                    "key": "node.kubernetes.io/unreachable",
                    "effect": "NoExecute",
                    "tolerationSeconds": 9,
                }
            ],
            {"not-ready": 300, "unreachable": 9},
        ),
        ([{"operator": "Exists"}], {"": None}),
    ],
)
def test_default_tolerations_are_added_unless_the_pod_has_its_own(stated, seconds):
    tolerations = admitted(web(tolerations=stated)).spec.tolerations
    assert {each.key.rpartition("/")[2]: each.toleration_seconds for each in tolerations} == seconds


def test_a_runtime_class_adds_its_node_selector_and_tolerations():
    scheduling = {"nodeSelector": {"disk": "ssd"}, "tolerations": [{"key": "kata"}]}
    spec = admitted(web(runtimeClassName="kata"), runtime_class(scheduling=scheduling)).spec
    assert spec.node_selector == {"disk": "ssd"}
    assert "kata" in [each.key for each in spec.tolerations]


def test_label_keys_become_part_of_the_selectors():
    written = web(
        labels={"track": "canary"},
        topologySpreadConstraints=spread("web", matchLabelKeys=["track", "absent"]),
        affinity=away_from(term("web", mismatchLabelKeys=["track"])),
    )
    spec = admitted(written).spec
    [constraint], [avoided] = (
        spec.topology_spread_constraints,
        spec.affinity.pod_anti_affinity.required,
    )
    assert str(constraint.label_selector) == "app=web, track In [canary]"
    assert str(avoided.label_selector) == "app=web, track NotIn [canary]"
