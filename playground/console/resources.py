"""The kinds that the console lists, each with its columns."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from playground.console import fleet_objects, scaling
from playground.console.moment import Json, Moment
from scheduler_core.objects.labels import ZONE

Columns = dict[str, Callable[[Json], object]]


def lookup(value: Any, path: str) -> Any:
    """The part of JSONPath that people use: .a.b, .a\\.b, ['a'], [0] and [*]."""
    found = [value]
    steps = re.findall(r"\[['\"](.*?)['\"]\]|\[(\d{1,9}|\*)\]|((?:\\\.|[^.\[\]{}])+)", path)
    for quoted, index, name in steps:
        if index:
            lists = [each for each in found if isinstance(each, list)]
            found = [
                x for each in lists for x in (each if index == "*" else each[int(index) :][:1])
            ]
        else:
            key = quoted or name.replace("\\.", ".")
            found = [
                each[key] for each in found if isinstance(each, dict) and each.get(key) is not None
            ]
    return ",".join(map(str, found)) if len(found) > 1 else next(iter(found), None)


def at(path: str, otherwise: object = None) -> Callable[[Json], object]:
    return lambda item: otherwise if (found := lookup(item, path)) is None else found


def age(item: Json) -> str:
    seconds = int(item["age"])
    if seconds < 120:
        return f"{seconds}s"
    if seconds < 600:
        return f"{seconds // 60}m{seconds % 60}s".removesuffix("m0s") + "m" * (seconds % 60 == 0)
    size, unit = next(
        pair for pair in ((86400, "d"), (3600, "h"), (60, "m")) if seconds >= 3 * pair[0]
    )
    return f"{seconds // size}{unit}"


def _is_ready(item: Json) -> bool:
    return bool(item["status"]["conditions"][0]["status"] == "True")


def _ready_containers(pod: Json) -> str:
    count = len(pod["spec"]["containers"])
    return f"{count * _is_ready(pod)}/{count}"


def node_status(node: Json) -> str:
    cordoned = ",SchedulingDisabled" if node["spec"]["unschedulable"] else ""
    return ("Ready" if _is_ready(node) else "NotReady") + cordoned


def _roles(node: Json) -> str | None:
    prefix, labels = "node-role.kubernetes.io/", node["metadata"]["labels"]
    return ",".join(key.removeprefix(prefix) for key in labels if key.startswith(prefix)) or None


class Resource(NamedTuple):
    kind: str
    names: tuple[str, ...]
    items: Callable[[Moment], Iterable[Json]]
    columns: Columns
    wide: Columns
    optional: Columns = {}  # noqa: RUF012
    """Wide too, but only if some item has a value."""
    is_of_cluster: bool = True
    """In a fleet, each Ship has its own."""


_NAME: Columns = {"NAME": at(".metadata.name")}


def _workloads(kind: str, short: str) -> Resource:
    columns: Columns = {
        "READY": lambda item: f"{item['status']['readyReplicas']}/{item['spec']['replicas']}",
        "UP-TO-DATE": at(".status.updatedReplicas"),
        "AVAILABLE": at(".status.availableReplicas"),
    }
    wide = {"IMAGES": at(".shown.images"), "SELECTOR": at(".shown.selector")}
    return Resource(
        kind, (short,), lambda moment: moment.workloads(kind), _NAME | columns | {"AGE": age}, wide
    )


def _listed(names: str, items: Callable[[Moment], Iterable[Json]], **paths: str) -> Resource:
    """`names` are its kind, and what else it is called."""
    kind, *others = names.split()
    columns = {header: at(path) for header, path in paths.items()}
    return Resource(kind, tuple(others), items, _NAME | columns, {})


RESOURCES = (
    Resource(
        "Pod",
        ("po",),
        Moment.pods,
        _NAME
        | {
            "READY": _ready_containers,
            "STATUS": at(".shown.status"),
            "RESTARTS": at(".shown.restarts"),
            "AGE": age,
        },
        {"NODE": at(".spec.nodeName"), "NOMINATED NODE": at(".status.nominatedNodeName")},
    ),
    Resource(
        "Node",
        ("no",),
        Moment.nodes,
        _NAME | {"STATUS": node_status, "ROLES": _roles, "AGE": age},
        {
            "ZONE": at(f".metadata.labels['{ZONE}']"),
            "CPU": at(".status.allocatable.cpu"),
            "MEMORY": at(".status.allocatable.memory"),
        },
        {name.upper(): at(f".shown.{name}") for name in ("type", "capacity", "price")},
    ),
    _workloads("Deployment", "deploy"),
    _workloads("StatefulSet", "sts"),
    _workloads("DaemonSet", "ds"),
    Resource(
        "PodDisruptionBudget",
        ("pdb",),
        Moment.budgets,
        _NAME
        | {
            "MIN AVAILABLE": at(".spec.minAvailable", "N/A"),
            "MAX UNAVAILABLE": at(".spec.maxUnavailable", "N/A"),
            "ALLOWED DISRUPTIONS": at(".status.disruptionsAllowed"),
            "AGE": age,
        },
        {},
    ),
    Resource(
        "Event",
        ("ev",),
        Moment.events,
        {
            "LAST SEEN": age,
            "TYPE": at(".type"),
            "REASON": at(".reason"),
            "OBJECT": lambda event: "{kind}/{name}".format(**event["involvedObject"]).lower(),
            "MESSAGE": at(".message"),
        },
        {},
        is_of_cluster=False,
    ),
    _listed(
        "HorizontalPodAutoscaler hpa",
        scaling.horizontal_autoscalers,
        REFERENCE=".shown.reference",
        TARGETS=".shown.targets",
        MINPODS=".spec.minReplicas",
        MAXPODS=".spec.maxReplicas",
        REPLICAS=".status.currentReplicas",
    ),
    _listed(
        "VerticalPodAutoscaler vpa",
        scaling.vertical_autoscalers,
        MODE=".spec.updatePolicy.updateMode",
        CPU=".status.recommendation.target.cpu",
        MEM=".status.recommendation.target.memory",
        PROVIDED=".shown.provided",
    ),
    _listed(
        "NodePool provisioner provisioners",
        scaling.node_pools,
        NODES=".status.resources.nodes",
        READY=".shown.ready",
        CPU=".status.resources.cpu",
        MEMORY=".status.resources.memory",
        COST=".shown.cost",
    ),
    _listed(
        "NodeClaim",
        scaling.node_claims,
        TYPE=".shown.type",
        CAPACITY=".shown.capacity",
        ZONE=".shown.zone",
        READY=".shown.ready",
        NODEPOOL=".shown.pool",
        PRICE=".shown.price",
    ),
    Resource(
        "Ship",
        (),
        fleet_objects.ships,
        _NAME
        | {
            "STATUS": at(".shown.status"),
            "NODES": lambda ship: "{readyNodes}/{nodes}".format(**ship["status"]),
            "APPS": at(".status.apps"),
            "CPU": at(".shown.cpu"),
            "MEMORY": at(".shown.memory"),
            "AGE": age,
        },
        {"LOAD BALANCER": at(".status.loadBalancer")},
        is_of_cluster=False,
    ),
    Resource(
        "App",
        (),
        fleet_objects.apps,
        _NAME
        | {
            "SHIP": at(".status.ship"),
            "READY": lambda app: "{readyReplicas}/{replicas}".format(**app["status"]),
            "PRIORITY": at(".shown.priority"),
            "STATUS": at(".shown.status"),
            "AGE": age,
        },
        {"IMAGE": at(".spec.image"), "HOST": at(".status.host")},
        is_of_cluster=False,
    ),
    Resource(
        "Record",
        ("dns",),
        fleet_objects.records,
        {"HOST": at(".spec.host"), "TARGET": at(".spec.target"), "TTL": at(".spec.ttl")}
        | {"STILL CACHED": at(".shown.cached")},
        {},
        is_of_cluster=False,
    ),
)


def resource_named(word: str) -> Resource:
    word = word.lower().partition(".")[0]
    for each in RESOURCES:
        if word in (*each.names, each.kind.lower(), f"{each.kind.lower()}s"):
            return each
    known = ", ".join(f"{each.kind.lower()}s" for each in RESOURCES)
    raise ValueError(f'the playground has no resource type "{word}"; it has {known}')
