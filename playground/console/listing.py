"""`kubectl get` and `kubectl top`."""

import json
from argparse import Namespace
from collections.abc import Sequence

import yaml

from playground.console.moment import Json, Moment
from playground.console.resources import Columns, Resource, at, lookup, resource_named
from playground.console.scaling import NODE_USAGE, POD_USAGE, usage_of
from scheduler_core.objects.selectors import parse_selector

MOST_ROWS = 2000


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
    moment = moment.on(options.context)
    items = [
        item
        for cluster in (moment.clusters() if resource.is_of_cluster else [moment])
        for item in resource.items(cluster)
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


def _places(items: list[Json], options: Namespace) -> Columns:
    """The columns that say where each item is."""
    is_namespaced = any("namespace" in item["metadata"] for item in items)
    columns: Columns = {}
    if not options.context and any(item["ship"] for item in items):
        columns["SHIP"] = at(".ship", "")
    if options.all_namespaces and is_namespaced:
        columns["NAMESPACE"] = at(".metadata.namespace")
    return columns


def printed(objects: list[Json], style: str, *, is_single: bool) -> str:
    plain = [
        {k: v for k, v in each.items() if k not in ("age", "shown", "ship")} for each in objects
    ]
    value = plain[0] if is_single else {"kind": "List", "items": plain}
    return json.dumps(value, indent=2) if style == "json" else yaml.safe_dump(value)


def _columns(resource: Resource, items: list[Json], options: Namespace) -> Columns:
    style, _, custom = options.output.partition("=")
    if style == "custom-columns":
        pairs = [part.partition(":") for part in custom.split(",")]
        if not all(colon for _, colon, _ in pairs):
            raise ValueError("custom-columns takes HEADER:.path, with commas between")
        return {header: at(path) for header, _, path in pairs}
    if style not in ("", "wide"):
        raise ValueError(
            f"-o {style} is not supported; use wide, name, json, yaml or custom-columns"
        )
    columns = _places(items, options) | resource.columns
    if style == "wide":
        columns |= resource.wide
        columns |= {k: cell for k, cell in resource.optional.items() if any(map(cell, items))}
    for key in filter(None, options.label_columns.split(",")):
        columns[key.rpartition("/")[2].upper()] = at(f".metadata.labels['{key}']", "")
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
        return printed(items, options.output, is_single=len(names) == len(items) == 1)
    columns = _columns(resource, items, options)
    return (
        table([list(columns), *([cell(item) for cell in columns.values()] for item in items)])
        + more
    )


def top(moment: Moment, words: Sequence[str], options: Namespace) -> str:
    resource, names = named_in(words or ["pods"])
    if resource.kind not in ("Pod", "Node"):
        raise ValueError("use it like: top pods, or: top nodes")
    if options.sort_by not in ("", "cpu", "memory"):
        raise ValueError("--sort-by takes cpu or memory here")
    items = select(moment, resource, names, options)
    measured = [(i, found) for i in items if (found := usage_of(moment.on(i["ship"]), i))]
    if options.sort_by:
        measured.sort(key=lambda each: -getattr(each[1][0], options.sort_by))
    lead = _places(items, options) | {"NAME": at(".metadata.name")}
    rows = [(*(cell(item) for cell in lead.values()), *cells) for item, (_, cells) in measured]
    header = (*lead, *(POD_USAGE if resource.kind == "Pod" else NODE_USAGE))
    return table([header, *rows[:MOST_ROWS]]) if rows else "No metrics are available."
