"""Remedies that add nodes like those that a pod can use."""

from collections.abc import Sequence
from functools import partial
from itertools import count, islice
from typing import Any

from scheduler_core.analysis.whatif import edits
from scheduler_core.analysis.whatif.findings import Edit, Ladder, Remedy
from scheduler_core.analysis.whatif.more_ships import larger_ships
from scheduler_core.analysis.whatif.study import Study
from scheduler_core.manifests.editing import Draft
from scheduler_core.objects.base import Origin
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.nodes import DEFAULT_NODE_GROUP, Node, NodeGroup
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.quantities import CPU, format_amount, in_scheduler_units
from scheduler_core.scheduler.wording import plural

_SPARE_DOSES = 6


def group_of(study: Study, node: str) -> tuple[NodeGroup, Origin | None] | None:
    """The group that makes the node, and where it is written; the default one is nowhere."""
    entry = study.written.get(Ref("Node", "", node))
    if entry and entry.origin and entry.origin.path[-2:-1] == ("nodeGroups",):
        return study.scenario.settings.node_groups[int(entry.origin.path[-1])], entry.origin
    if entry and not entry.origin and entry.object in DEFAULT_NODE_GROUP.nodes():
        return DEFAULT_NODE_GROUP, None
    return None


def _written_out(path: tuple[str, ...], value: object, draft: Draft) -> None:
    if not draft.read(draft.settings().below("spec", "nodeGroups")):
        group = DEFAULT_NODE_GROUP
        fields = {"name": group.name, "zones": [*group.zones], "nodesPerZone": group.nodes_per_zone}
        edits.setting(("nodeGroups", 0), fields)(draft)
    edits.setting(("nodeGroups", 0, *path), value)(draft)


def group_edit(origin: Origin | None, path: tuple[str, ...], value: object) -> Edit:
    return edits.put(origin.below(*path), value) if origin else partial(_written_out, path, value)


def _suitable(study: Study, spec: PodSpec) -> list[Node]:
    """The roomiest first."""
    names = []
    for plane in study.run.planes:
        masks = plane.cluster.masks
        suits = masks.selected_by(spec) & masks.tolerated(spec.tolerations)
        names += [node.name for node, fits in zip(plane.cluster.nodes, suits, strict=True) if fits]
    entries = filter(None, (study.written.get(Ref("Node", "", name)) for name in names))
    nodes = [each.object for each in entries if isinstance(each.object, Node)]
    return sorted(nodes, key=lambda node: -node.allocatable.get(CPU, 0))


def _copies(study: Study, model: Node, number: int, zone: str | None = None) -> list[Edit]:
    stem = f"{model.name}-{zone}" if zone else f"{model.name}-extra"
    unused = (
        f"{stem}-{n}" for n in count(1) if Ref("Node", "", f"{stem}-{n}") not in study.written
    )
    room = in_scheduler_units(model.allocatable)
    taints = [
        {"key": each.key, "value": each.value, "effect": each.effect} for each in model.spec.taints
    ]

    def copy(name: str) -> dict[str, Any]:
        labels = {**model.metadata.labels, HOSTNAME: name} | ({ZONE: zone} if zone else {})
        return {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": name, "labels": labels},
            **({"spec": {"taints": taints}} if taints else {}),
            "status": {"allocatable": {key: format_amount(key, room[key]) for key in room}},
        }

    return [edits.append(copy(name)) for name in islice(unused, number)]


def _resized(group: NodeGroup, origin: Origin | None, more: int) -> list[Edit]:
    """A managed group's range moves along with its size."""
    bounds = {"minSize": group.min_size, "maxSize": group.max_size}
    return [group_edit(origin, (key,), n + more) for key, n in bounds.items() if n is not None]


def _grown(group: NodeGroup, origin: Origin | None, number: int) -> list[Edit]:
    edit = group_edit(origin, ("nodesPerZone",), group.nodes_per_zone + number)
    return [edit, *_resized(group, origin, number * len(group.zones))]


def more_nodes(study: Study, specs: Sequence[PodSpec]) -> Ladder:
    """Its nth dose adds n nodes to each zone, of each kind that those pods need."""
    groups: dict[str, tuple[NodeGroup, Origin | None]] = {}
    models: dict[str, Node] = {}
    most = 0
    for spec in dict.fromkeys(specs):
        nodes = _suitable(study, spec)
        by_zone = {node.metadata.labels.get(ZONE): node for node in reversed(nodes)}
        most = max(most, len(nodes) // max(len(by_zone), 1))
        for node in by_zone.values():
            if found := group_of(study, node.name):
                groups[str(found[1])] = found
            else:
                models[node.name] = node
    is_zoned = bool(groups) or any(ZONE in node.metadata.labels for node in models.values())

    def dose(number: int) -> Remedy:
        grown = [each for found in groups.values() for each in _grown(*found, number)]
        copied = [each for node in models.values() for each in _copies(study, node, number)]
        title = f"Add {plural(number, 'node')}{' to each zone' if is_zoned else ''}"
        return Remedy(title, (*grown, *copied))

    if not (groups or models):
        return larger_ships(study)
    return tuple(map(dose, range(1, most + _SPARE_DOSES + 1)))


def larger_nodes(study: Study, spec: PodSpec, resource: str, amount: int) -> Ladder:
    """For a request that no node could meet, even if it were empty."""
    nodes = _suitable(study, spec)
    found = group_of(study, nodes[0].name) if nodes else None
    if not found or any(
        in_scheduler_units(n.allocatable).get(resource, 0) >= amount for n in nodes
    ):
        return ()
    sizes = [format_amount(resource, amount * factor) for factor in (1, 2, 4, 8)]
    return tuple(
        Remedy(
            f"Give the {found[0].name} nodes {size} of {resource}",
            (group_edit(found[1], ("allocatable", resource), size),),
        )
        for size in sizes
    )


def more_zones(study: Study, spec: PodSpec, zone: str) -> Ladder:
    """For a cluster in one zone."""
    names = [each for each in (f"{zone[:-1]}{letter}" for letter in "abc") if each != zone][:2]
    if not (nodes := _suitable(study, spec)):
        return ()
    if found := group_of(study, nodes[0].name):
        changes = [group_edit(found[1], ("zones",), [zone, *names])]
        changes += _resized(*found, len(names) * found[0].nodes_per_zone)
    else:
        changes = [each for name in names for each in _copies(study, nodes[0], len(nodes), name)]
    return edits.once("Add nodes in two more zones", *changes)


def _split_by_zone(origin: Origin | None, key: str, draft: Draft) -> None:
    group_edit(origin, ("labels", key), "")(draft)
    origin = origin or draft.settings().below("spec", "nodeGroups", 0)
    group = draft.read(origin)
    first, *others = [
        group | {"zones": [zone], "labels": group["labels"] | {key: zone}}
        for zone in group.get("zones") or DEFAULT_NODE_GROUP.zones
    ]
    edits.put(origin.below("zones"), first["zones"])(draft)
    edits.put(origin.below("labels", key), first["labels"][key])(draft)
    for other in others:
        edits.add(Origin(origin.document, origin.path[:-1]), other)(draft)


def labelled(study: Study, key: str, value: str | None = None) -> Ladder:
    """Labels the nodes that lack the key. With no value, each gets its zone, or else its name."""
    changes: dict[object, Edit] = {}
    for node, origin in study.written.values():
        if isinstance(node, Node) and key not in node.metadata.labels:
            if found := group_of(study, node.name):
                by_zone = partial(_split_by_zone, found[1], key)
                changes[found[1]] = (
                    group_edit(found[1], ("labels", key), value) if value else by_zone
                )
            elif origin:
                own = value or node.metadata.labels.get(ZONE, node.name)
                changes[origin] = edits.put(origin.below("metadata", "labels", key), own)
    title = f"Label the nodes with {key}{f'={value}' if value else ''}"
    return edits.once(title, *changes.values()) if changes else ()
