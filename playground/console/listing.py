"""`kubectl get`."""

import json
import re
from argparse import Namespace
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import yaml

from playground.console.moment import Json, Moment
from scheduler_core.objects.labels import ZONE
from scheduler_core.objects.selectors import parse_selector

MOST_ROWS = 2000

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


def _at(path: str, otherwise: object = None) -> Callable[[Json], object]:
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


_NAME: Columns = {"NAME": _at(".metadata.name")}


def _workloads(kind: str, short: str) -> Resource:
    columns: Columns = {
        "READY": lambda item: f"{item['status']['readyReplicas']}/{item['spec']['replicas']}",
        "UP-TO-DATE": _at(".status.updatedReplicas"),
        "AVAILABLE": _at(".status.availableReplicas"),
    }
    wide = {"IMAGES": _at(".shown.images"), "SELECTOR": _at(".shown.selector")}
    return Resource(
        kind, (short,), lambda moment: moment.workloads(kind), _NAME | columns | {"AGE": age}, wide
    )


RESOURCES = (
    Resource(
        "Pod",
        ("po",),
        Moment.pods,
        _NAME
        | {
            "READY": _ready_containers,
            "STATUS": _at(".shown.status"),
            "RESTARTS": _at(".shown.restarts"),
            "AGE": age,
        },
        {"NODE": _at(".spec.nodeName"), "NOMINATED NODE": _at(".status.nominatedNodeName")},
    ),
    Resource(
        "Node",
        ("no",),
        Moment.nodes,
        _NAME | {"STATUS": node_status, "ROLES": _roles, "AGE": age},
        {
            "ZONE": _at(f".metadata.labels['{ZONE}']"),
            "CPU": _at(".status.allocatable.cpu"),
            "MEMORY": _at(".status.allocatable.memory"),
        },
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
            "MIN AVAILABLE": _at(".spec.minAvailable", "N/A"),
            "MAX UNAVAILABLE": _at(".spec.maxUnavailable", "N/A"),
            "ALLOWED DISRUPTIONS": _at(".status.disruptionsAllowed"),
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
            "TYPE": _at(".type"),
            "REASON": _at(".reason"),
            "OBJECT": lambda event: "{kind}/{name}".format(**event["involvedObject"]).lower(),
            "MESSAGE": _at(".message"),
        },
        {},
    ),
)


def resource_named(word: str) -> Resource:
    word = word.lower().partition(".")[0]
    for each in RESOURCES:
        if word in (*each.names, each.kind.lower(), f"{each.kind.lower()}s"):
            return each
    known = ", ".join(f"{each.kind.lower()}s" for each in RESOURCES)
    raise ValueError(f'the playground has no resource type "{word}"; it has {known}')


def named_in(words: Sequence[str]) -> tuple[Resource, list[str]]:
    """From `pod a b` or `pod/a pod/b`."""
    if not words:
        raise ValueError("name a resource type, such as pods")
    if "/" in words[0]:
        return resource_named(words[0].partition("/")[0]), [
            word.rpartition("/")[2] for word in words
        ]
    return resource_named(words[0]), list(words[1:])


def select(
    moment: Moment, resource: Resource, names: Sequence[str], options: Namespace
) -> list[Json]:
    selector = parse_selector(options.selector)
    items = [
        item
        for item in resource.items(moment)
        if selector.matches(item["metadata"]["labels"])
        and (
            options.all_namespaces
            or item["metadata"].get("namespace", options.namespace) == options.namespace
        )
        and (not names or item["metadata"]["name"] in names)
    ]
    if missing := set(names) - {item["metadata"]["name"] for item in items}:
        raise ValueError(f'{resource.kind.lower()}s "{min(missing)}" not found')
    if resource.kind != "Event":
        items.sort(
            key=lambda item: (item["metadata"].get("namespace", ""), item["metadata"]["name"])
        )
    return items


def table(rows: Sequence[Sequence[object]]) -> str:
    cells = [["<none>" if cell is None else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("   ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
    return "\n".join(lines)


def labels_of(item: Json) -> str | None:
    return (
        ",".join(f"{key}={value}" for key, value in sorted(item["metadata"]["labels"].items()))
        or None
    )


def _columns(resource: Resource, options: Namespace) -> Columns:
    style, _, custom = options.output.partition("=")
    if style == "custom-columns":
        pairs = [part.partition(":") for part in custom.split(",")]
        if not all(colon for _, colon, _ in pairs):
            raise ValueError("custom-columns takes HEADER:.path, with commas between")
        return {header: _at(path) for header, _, path in pairs}
    if style not in ("", "wide"):
        raise ValueError(
            f"-o {style} is not supported; use wide, name, json, yaml or custom-columns"
        )
    is_spread_out = options.all_namespaces and resource.kind != "Node"
    columns = (
        {"NAMESPACE": _at(".metadata.namespace")} if is_spread_out else {}
    ) | resource.columns
    columns |= resource.wide if style == "wide" else {}
    for key in filter(None, options.label_columns.split(",")):
        columns[key.rpartition("/")[2].upper()] = _at(f".metadata.labels['{key}']", "")
    return columns | ({"LABELS": labels_of} if options.show_labels else {})


def get(moment: Moment, words: Sequence[str], options: Namespace) -> str:
    if words and "," in words[0]:
        return "\n\n".join(get(moment, [kind], options) for kind in words[0].split(","))
    resource, names = named_in(words)
    items = select(moment, resource, names, options)
    if not items:
        return "No resources found" + (
            "" if options.all_namespaces else f" in {options.namespace} namespace."
        )
    if options.sort_by:
        keys = {id(item): lookup(item, options.sort_by) for item in items}
        is_numeric = all(isinstance(key, int) for key in keys.values())
        items.sort(key=lambda item: keys[id(item)] if is_numeric else str(keys[id(item)] or ""))
    more = f"\n... and {len(items) - MOST_ROWS:,} more" if len(items) > MOST_ROWS else ""
    items = items[:MOST_ROWS]
    if options.output == "name":
        return (
            "\n".join(f"{resource.kind.lower()}/{item['metadata']['name']}" for item in items)
            + more
        )
    if options.output in ("json", "yaml"):
        plain = [{k: v for k, v in item.items() if k not in ("age", "shown")} for item in items]
        value = plain[0] if len(names) == 1 else {"kind": "List", "items": plain}
        return json.dumps(value, indent=2) if options.output == "json" else yaml.safe_dump(value)
    columns = _columns(resource, options)
    return (
        table([list(columns), *([cell(item) for cell in columns.values()] for item in items)])
        + more
    )
