"""`deschedule` against recorded passes of the real descheduler 0.34.0.

The real program breaks ties at random, so a case's `expect` holds only what all its runs share:

    level    what evictions are counted by, besides the plugin; "pod" pins the exact set
    evicted  one row for each group that loses pods, with the count
    spared   (optional) pods that no run evicts, although others of their group may go
    tied     (optional) per owner, sets of equally full zones or nodes; which of them gives up
             which count is free, so the rows name the whole set, as "a|b"

The order of evictions is free. A pod that is listed twice counts once, for its first plugin.
"""

import json
from collections import Counter

import pytest

import scheduler_core as sc
from tests.conformance.recordings import Json, cases, stream

ZONE = "topology.kubernetes.io/zone"
PASSES = cases("descheduler")


def pod_facts(objects: list[Json]) -> dict[str, dict[str, str]]:
    """For each pod, everything that a level can count by."""
    zones = {
        node["metadata"]["name"]: node["metadata"]["labels"].get(ZONE, "")
        for node in objects
        if node["kind"] == "Node"
    }
    facts = {}
    for pod in (item for item in objects if item["kind"] == "Pod"):
        meta, node = pod["metadata"], pod["spec"].get("nodeName", "")
        owner = meta.get("ownerReferences", [{"kind": "Pod", "name": meta["name"]}])[0]
        name = f"{meta['namespace']}/{meta['name']}"
        facts[name] = {
            "pod": name,
            "namespace": meta["namespace"],
            "owner": f"{owner['kind']}/{meta['namespace']}/{owner['name']}",
            "node": node,
            "zone": zones.get(node, ""),
        }
    return facts


def level_fields(level: str) -> list[str]:
    return [] if level == "total" else level.split("+")


def summarise(objects: list[Json], evictions: list[Json], expect: Json) -> list[Json]:
    """The `evicted` rows for some evictions, at the level of `expect`."""
    facts, fields = pod_facts(objects), level_fields(expect["level"])
    plugins = {eviction["pod"]: eviction["plugin"] for eviction in reversed(evictions)}
    counts = Counter((by, *(facts[pod][field] for field in fields)) for pod, by in plugins.items())
    rows = []
    for group, count in counts.items():
        row = dict(zip(["plugin", *fields, "count"], [*group, count], strict=True))
        for domains in expect.get("tied", {}).get(row.get("owner"), []):
            if row[fields[-1]] in domains:
                row[fields[-1]] = "|".join(domains)
        rows.append(row)
    return sorted(rows, key=json.dumps)


def differences(objects: list[Json], evictions: list[Json], expect: Json) -> list[str]:
    """Why no run of the real descheduler gives these evictions; empty if one may."""
    facts = pod_facts(objects)
    found = [
        f"there is no pod {eviction['pod']} on node {eviction['node']}"
        for eviction in evictions
        if eviction["pod"] not in facts or facts[eviction["pod"]]["node"] != eviction["node"]
    ]
    if found:
        return found
    wanted, got = (
        Counter(" ".join(f"{key}={value}" for key, value in row.items()) for row in rows)
        for rows in (expect["evicted"], summarise(objects, evictions, expect))
    )
    evicted = {eviction["pod"] for eviction in evictions}
    return [
        *(f"missing    {row}" for row in (wanted - got).elements()),
        *(f"unexpected {row}" for row in (got - wanted).elements()),
        *(f"must stay  {pod}" for pod in expect.get("spared", []) if pod in evicted),
    ]


@pytest.mark.parametrize("name", PASSES)
def test_the_pass_evicts_what_the_real_descheduler_does(name):
    case = PASSES[name]
    evictions = sc.deschedule(sc.load(stream(case["objects"]))).to_dict()["evictions"]
    assert differences(case["objects"], evictions, case["expect"]) == []


def test_no_recorded_pass_is_missing():
    assert len(PASSES) >= 252
