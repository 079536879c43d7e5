"""The hard rules once more, as slowly and plainly as can be, on the manifests as written.

Nothing here uses the engine's selectors, counts or columns, so it is a second opinion.
"""

from typing import NamedTuple

from tests.scheduler.builders import REQUIRED


class Node(NamedTuple):
    name: str
    labels: dict
    taints: list
    """Each as its key and effect."""
    cordoned: bool
    millicores: int
    slots: int


class Pod(NamedTuple):
    app: str
    spec: dict
    node: Node | None = None
    terminating: bool = False


def millicores(pod):
    return int(pod.spec["containers"][0]["resources"]["requests"]["cpu"].removesuffix("m"))


def ports(pod):
    return {port["hostPort"] for port in pod.spec["containers"][0].get("ports", ())}


def terms(pod, kind):
    return pod.spec.get("affinity", {}).get(kind, {}).get(REQUIRED, [])


def selects(rule, pod):
    return rule["labelSelector"]["matchLabels"]["app"] == pod.app


def together(rule, one, other):
    key = rule["topologyKey"]
    return key in one.labels and one.labels[key] == other.labels.get(key)


def is_selected(pod, node):
    return pod.spec.get("nodeSelector", {}).items() <= node.labels.items()


def tolerates(pod, node):
    tolerated = [(each["key"], each["effect"]) for each in pod.spec.get("tolerations", ())]
    tolerated += [
        (f"node.kubernetes.io/{key}", "NoExecute") for key in ("not-ready", "unreachable")
    ]
    return all(taint in tolerated for taint in node.taints)


def has_companion(pod, node, placed, rule):
    kin = [
        each for each in placed if selects(rule, each) and rule["topologyKey"] in each.node.labels
    ]
    if not kin and selects(rule, pod):
        return rule["topologyKey"] in node.labels
    return any(together(rule, node, each.node) for each in kin)


def is_within_skew(pod, node, nodes, placed, rule):
    key = rule["topologyKey"]
    honours_taints = rule.get("nodeTaintsPolicy") == "Honor"
    eligible = [
        each
        for each in nodes
        if key in each.labels
        and is_selected(pod, each)
        and (tolerates(pod, each) or not honours_taints)
    ]
    counts = {each.labels[key]: 0 for each in eligible}
    for each in placed:
        if each.node in eligible and selects(rule, each) and not each.terminating:
            counts[each.node.labels[key]] += 1
    lowest = min(counts.values()) if len(counts) >= rule.get("minDomains", 1) else 0
    skew = counts.get(node.labels.get(key), 0) + selects(rule, pod) - lowest
    return key in node.labels and skew <= rule["maxSkew"]


def broken_rules(pod, node, nodes, placed):
    here = [each for each in placed if each.node is node]
    spreads = pod.spec.get("topologySpreadConstraints", ())
    holds = {
        "cordon": not node.cordoned,
        "taints": tolerates(pod, node),
        "nodeSelector": is_selected(pod, node),
        "cpu": sum(map(millicores, [pod, *here])) <= node.millicores,
        "pod slots": len(here) < node.slots,
        "ports": not any(ports(pod) & ports(each) for each in here),
        "affinity": all(
            has_companion(pod, node, placed, rule) for rule in terms(pod, "podAffinity")
        ),
        "anti-affinity": not any(
            selects(rule, each) and together(rule, node, each.node)
            for rule in terms(pod, "podAntiAffinity")
            for each in placed
        ),
        "others' anti-affinity": not any(
            selects(rule, pod) and together(rule, node, each.node)
            for each in placed
            for rule in terms(each, "podAntiAffinity")
        ),
        "spread": all(
            is_within_skew(pod, node, nodes, placed, rule)
            for rule in spreads
            if rule["whenUnsatisfiable"] == "DoNotSchedule"
        ),
    }
    return [name for name, is_met in holds.items() if not is_met]
