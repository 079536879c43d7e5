"""Node selectors and node affinity."""

from tests.conformance.recorder.cases.draft import (
    GENERATION,
    PREFERRED,
    RACK,
    REQUIRED,
    ZONE,
    Draft,
    Json,
    Trait,
    expression,
    is_running,
)


def _node_term(draft: Draft) -> Json:
    def on_label() -> Json:
        zones = draft.some([*draft.zones, draft.region + "f"], 1, 2)
        return draft.pick(
            expression(ZONE, draft.pick("In", "In", "NotIn"), *zones),
            expression("disktype", draft.pick("In", "NotIn"), draft.pick("ssd", "hdd", "nvme")),
            expression(draft.pick(RACK, ZONE, GENERATION), draft.pick("Exists", "DoesNotExist")),
            expression(GENERATION, draft.pick("Gt", "Lt"), draft.pick("3", "5", "9")),
        )

    def on_name() -> Json:
        name = draft.pick(*draft.cores, "retired-node")
        return expression("metadata.name", draft.pick("In", "In", "NotIn"), name)

    term: Json = {}
    if draft.chance(0.85):
        term["matchExpressions"] = [on_label() for _ in range(draft.pick(1, 1, 2))]
    if draft.chance(0.12 if term else 0.85):
        term["matchFields"] = [on_name() for _ in range(draft.pick(1, 1, 2))]
    return term


def node_affinity_rules(draft: Draft) -> Json:
    affinity: Json = {}
    if draft.chance(0.65):
        affinity[REQUIRED] = {
            "nodeSelectorTerms": [_node_term(draft) for _ in range(draft.pick(1, 2, 2))]
        }
    if not affinity or draft.chance(0.6):
        affinity[PREFERRED] = [
            {"weight": draft.pick(1, 7, 30, 50, 100), "preference": _node_term(draft)}
            for _ in range(draft.pick(1, 2, 3))
        ]
    return affinity


def node_affinity(draft: Draft) -> Trait:
    for node in draft.nodes:
        if draft.chance(0.8):
            node["metadata"]["labels"][GENERATION] = draft.pick("2", "3", "5", "07", "10", "legacy")

    def trait(pod: Json) -> None:
        if is_running(pod):
            return
        if draft.chance(0.3):
            labels = [
                ("disktype", "ssd"),
                (ZONE, draft.pick(*draft.zones)),
                (RACK, draft.pick("r1", "r2")),
            ]
            pod["spec"]["nodeSelector"] = dict(draft.some(labels, 1, 2))
        if "nodeSelector" not in pod["spec"] or draft.chance(0.5):
            pod["spec"].setdefault("affinity", {})["nodeAffinity"] = node_affinity_rules(draft)

    return trait
