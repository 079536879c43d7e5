"""`kubectl describe`."""

from argparse import Namespace
from collections.abc import Sequence
from textwrap import indent

from playground.console.listing import labels_of, named_in, select, table
from playground.console.moment import Json, Moment
from playground.console.resources import age, node_status
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.quantities import CPU, MEMORY, format_amount
from scheduler_core.provisioner.cloud import described

_MOST_OBJECTS = 20


def section(title: str, rows: Sequence[Sequence[object]]) -> str:
    return f"{title}:\n{indent(table(rows), '  ')}" if len(rows) > 1 else f"{title}: <none>"


def _lines(title: str, texts: Sequence[str]) -> list[tuple[str, object]]:
    return [(f"{title}:" if n == 0 else "", text) for n, text in enumerate(texts or ["<none>"])]


def _pod(moment: Moment, item: Json) -> str:
    metadata = item["metadata"]
    pod = moment.cluster.pods[Ref("Pod", metadata["namespace"], metadata["name"])]
    spec = pod.shape.spec
    tolerations = [
        f"{t.key}{'=' * bool(t.value)}{t.value}{':' * bool(t.effect)}{t.effect}"
        + (" op=Exists" if t.operator == "Exists" else "")
        + ("" if t.toleration_seconds is None else f" for {t.toleration_seconds}s")
        for t in spec.tolerations
    ]
    spread = [
        f"{c.topology_key}:{c.when_unsatisfiable} when max skew {c.max_skew} is exceeded "
        f"for selector {c.label_selector}"
        for c in spec.topology_spread_constraints
    ]
    return table(
        [
            ("Name:", pod.name),
            ("Namespace:", pod.ref.namespace),
            *([("Ship:", moment.ship)] if moment.ship else []),
            ("Priority:", pod.shape.priority),
            ("Node:", item["spec"]["nodeName"]),
            ("Labels:", labels_of(item)),
            ("Status:", item["shown"]["status"]),
            ("Restart Count:", pod.restarts),
            ("Ready:", item["status"]["conditions"][0]["status"]),
            ("Controlled By:", pod.owner and pod.owner.ref.short),
            *_lines(
                "Requests",
                [f"{name}: {amount}" for name, amount in item["shown"]["requests"].items()],
            ),
            *_lines(
                "Node-Selectors", [f"{key}={value}" for key, value in spec.node_selector.items()]
            ),
            *_lines("Tolerations", tolerations),
            *_lines("Topology Spread Constraints", spread),
        ]
    )


def _node(moment: Moment, item: Json) -> str:
    node = moment.cluster.nodes.by_name[item["metadata"]["name"]]
    pods = [
        pod for pod in moment.cluster.pods_on[node.name] if pod.holds_node and moment.node_of(pod)
    ]

    def share(resource: str, amount: int) -> str:
        percent = 100 * amount // max(node.allocatable[resource], 1)
        return f"{format_amount(resource, amount)} ({percent}%)"

    facts = [
        ("Name:", node.name),
        *_lines("Labels", [f"{key}={value}" for key, value in sorted(node.labels.items())]),
        *_lines("Taints", list(map(str, node.taints))),
        ("Status:", node_status(item)),
        *([("Machine:", described(node.machine))] if node.machine else []),
        *_lines(
            "Allocatable",
            [f"{name}: {each}" for name, each in item["status"]["allocatable"].items()],
        ),
    ]
    rows = [
        (*p.ref[1:], *(share(r, p.shape.requests.get(r, 0)) for r in (CPU, MEMORY))) for p in pods
    ]
    totals = [
        (r, share(r, node.reserved.get(r, 0) + sum(pod.shape.requests.get(r, 0) for pod in pods)))
        for r in (CPU, MEMORY)
    ]
    return "\n".join(
        [
            table(facts),
            section(
                "Non-terminated Pods",
                [("Namespace", "Name", "CPU Requests", "Memory Requests"), *rows],
            ),
            section("Allocated resources", [("Resource", "Requests"), *totals]),
        ]
    )


def describe(moment: Moment, words: Sequence[str], options: Namespace) -> str:
    resource, names = named_in(words)
    if not (describer := {"Pod": _pod, "Node": _node}.get(resource.kind)):
        raise ValueError("only pods, nodes, apps and ships can be described here")
    events, parts = list(moment.events()), []
    for item in select(moment, resource, names, options)[:_MOST_OBJECTS]:
        about = {"kind": resource.kind, "name": item["metadata"]["name"]}
        namespace = item["metadata"].get("namespace", "default")
        rows = [
            (event["type"], event["reason"], age(event), event["message"])
            for event in events
            if event["involvedObject"] == about and event["metadata"]["namespace"] == namespace
        ]
        history = section("Events", [("Type", "Reason", "Age", "Message"), *rows])
        parts.append(f"{describer(moment.on(item['ship']), item)}\n{history}")
    return "\n\n".join(parts) or "No resources found"
