"""Remedies that add nodes like those that a pod can use."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress, count, islice
from typing import Any, NamedTuple

from scheduler_core.manifests.editing import Draft
from scheduler_core.objects.base import Origin
from scheduler_core.objects.labels import HOSTNAME, ZONE
from scheduler_core.objects.meta import Ref
from scheduler_core.objects.nodes import DEFAULT_NODE_GROUP, Node, NodeGroup
from scheduler_core.objects.pods import PodSpec
from scheduler_core.objects.quantities import CPU, format_amount, in_scheduler_units
from scheduler_core.scheduler.wording import plural
from scheduler_core.whatif.baseline import Baseline
from scheduler_core.whatif.findings import Edit, FixCandidates, Remedy
from scheduler_core.whatif.fixes import edits
from scheduler_core.whatif.fixes.more_ships import larger_ships

_SPARE_DOSES = 6
_COST = "The simulation does not know your cloud's quotas or stock, or what you can pay."


def group_of(baseline: Baseline, node: str) -> tuple[NodeGroup, Origin | None] | None:
    """The group that makes the node, and where it is written; the default one is nowhere."""
    entry = baseline.written.get(Ref("Node", "", node))
    if entry and entry.origin and entry.origin.path[-2:-1] == ("nodeGroups",):
        return baseline.scenario.settings.node_groups[int(entry.origin.path[-1])], entry.origin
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


def _suitable_names(baseline: Baseline, spec: PodSpec) -> tuple[str, ...]:
    names: list[str] = []
    for cluster in baseline.run.clusters:
        suits = cluster.masks.selected_by(spec) & cluster.masks.tolerated(spec.tolerations)
        names += compress(cluster.nodes.by_name, suits.tolist())
    return tuple(names)


def _suitable(baseline: Baseline, spec: PodSpec) -> list[Node]:
    return _roomiest_first(baseline, _suitable_names(baseline, spec))


def _roomiest_first(baseline: Baseline, names: Sequence[str]) -> list[Node]:
    nodes = filter(None, map(baseline.written_nodes.get, names))
    return sorted(nodes, key=lambda node: -node.allocatable.get(CPU, 0))


class _Original(NamedTuple):
    """A node to copy. The copies are written only when a remedy is tried, as few ever are."""

    node: Node
    zone: str | None
    stem: str
    taken: frozenset[str]
    """The names that begin with the stem."""

    def copies(self, number: int) -> Iterator[dict[str, Any]]:
        room = in_scheduler_units(self.node.allocatable)
        taints = [
            {"key": t.key, "value": t.value, "effect": t.effect} for t in self.node.spec.taints
        ]
        labels = {**self.node.metadata.labels} | ({ZONE: self.zone} if self.zone else {})
        names = (f"{self.stem}-{n}" for n in count(1))
        for name in islice((each for each in names if each not in self.taken), number):
            yield {
                "apiVersion": "v1",
                "kind": "Node",
                "metadata": {"name": name, "labels": labels | {HOSTNAME: name}},
                **({"spec": {"taints": taints}} if taints else {}),
                "status": {"allocatable": {key: format_amount(key, room[key]) for key in room}},
            }


def _original(baseline: Baseline, node: Node, zone: str | None = None) -> _Original:
    stem = f"{node.name}-{zone or 'extra'}"
    taken = frozenset(name for name in baseline.written_nodes if name.startswith(stem))
    return _Original(node, zone, stem, taken)


def _add_copies(originals: Sequence[_Original], number: int, draft: Draft) -> None:
    draft.append(*(copy for each in originals for copy in each.copies(number)))


def _resized(group: NodeGroup, origin: Origin | None, more: int) -> list[Edit]:
    """A managed group's range moves along with its size."""
    bounds = {"minSize": group.min_size, "maxSize": group.max_size}
    return [group_edit(origin, (key,), n + more) for key, n in bounds.items() if n is not None]


def _grown(group: NodeGroup, origin: Origin | None, number: int) -> list[Edit]:
    edit = group_edit(origin, ("nodesPerZone",), group.nodes_per_zone + number)
    return [edit, *_resized(group, origin, number * len(group.zones))]


def more_nodes(baseline: Baseline, specs: Sequence[PodSpec]) -> FixCandidates:
    """Candidate n adds n nodes to each zone, of each kind that those pods need."""
    kinds = tuple(dict.fromkeys(_suitable_names(baseline, each) for each in specs))
    if kinds not in baseline.more_nodes:
        baseline.more_nodes[kinds] = _more_like(baseline, kinds)
    found: FixCandidates = baseline.more_nodes[kinds]
    return found


def _more_like(baseline: Baseline, kinds: Sequence[Sequence[str]]) -> FixCandidates:
    groups: dict[str, tuple[NodeGroup, Origin | None]] = {}
    models: dict[str, Node] = {}
    most = 0
    for names in kinds:
        nodes = _roomiest_first(baseline, names)
        by_zone = {node.metadata.labels.get(ZONE): node for node in reversed(nodes)}
        most = max(most, len(nodes) // max(len(by_zone), 1))
        for node in by_zone.values():
            if found := group_of(baseline, node.name):
                groups[str(found[1])] = found
            else:
                models[node.name] = node
    is_zoned = bool(groups) or any(ZONE in node.metadata.labels for node in models.values())

    originals = [_original(baseline, node) for node in models.values()]

    def candidate(number: int) -> Remedy:
        grown = [each for found in groups.values() for each in _grown(*found, number)]
        copied = [partial(_add_copies, originals, number)] if originals else []
        title = f"Add {plural(number, 'node')}{' to each zone' if is_zoned else ''}"
        return Remedy(title, (*grown, *copied), _COST)

    if not (groups or models):
        return larger_ships(baseline)
    return tuple(map(candidate, range(1, most + _SPARE_DOSES + 1)))


def larger_nodes(baseline: Baseline, spec: PodSpec, resource: str, amount: int) -> FixCandidates:
    """For a request that no node could meet, even if it were empty."""
    nodes = _suitable(baseline, spec)
    found = group_of(baseline, nodes[0].name) if nodes else None
    if not found or any(
        in_scheduler_units(n.allocatable).get(resource, 0) >= amount for n in nodes
    ):
        return ()
    sizes = [format_amount(resource, amount * factor) for factor in (1, 2, 4, 8)]
    return tuple(
        Remedy(
            f"Give the {found[0].name} nodes {size} of {resource}",
            (group_edit(found[1], ("allocatable", resource), size),),
            _COST,
        )
        for size in sizes
    )


def more_zones(baseline: Baseline, spec: PodSpec, zone: str) -> FixCandidates:
    """For a cluster in fewer than three zones."""
    zones = sorted({n.zone for each in baseline.run.clusters for n in each.nodes if n.zone})
    unused = (each for each in (f"{zone[:-1]}{letter}" for letter in "abcde") if each not in zones)
    names = list(unused)[: max(3 - len(zones), 0)]
    if not (nodes := _suitable(baseline, spec)):
        return ()
    if found := group_of(baseline, nodes[0].name):
        changes = [group_edit(found[1], ("zones",), [*found[0].zones, *names])]
        changes += _resized(*found, len(names) * found[0].nodes_per_zone)
    else:
        originals = [_original(baseline, nodes[0], name) for name in names]
        changes = [partial(_add_copies, originals, len(nodes))] if names else []
    return edits.once(
        f"Add nodes in {'two more zones' if names[1:] else 'a third zone'}", *changes, caveat=_COST
    )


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


def labelled(baseline: Baseline, key: str, value: str | None = None) -> FixCandidates:
    """Labels the nodes that lack the key. With no value, each gets its zone, or else its name."""
    changes: dict[object, Edit] = {}
    for node, origin in baseline.written.values():
        if isinstance(node, Node) and key not in node.metadata.labels:
            if found := group_of(baseline, node.name):
                by_zone = partial(_split_by_zone, found[1], key)
                changes[found[1]] = (
                    group_edit(found[1], ("labels", key), value) if value else by_zone
                )
            elif origin:
                own = value or node.metadata.labels.get(ZONE, node.name)
                changes[origin] = edits.put(origin.below("metadata", "labels", key), own)
    title = f"Label the nodes with {key}{f'={value}' if value else ''}"
    return edits.once(title, *changes.values()) if changes else ()
