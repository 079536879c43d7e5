"""Pod affinity, topology spread, and the owners that default constraints go by."""

import uuid

from tests.conformance.recorder.cases.draft import (
    HOST,
    PREFERRED,
    RACK,
    REQUIRED,
    REVISION,
    REVISIONS,
    TIERS,
    ZONE,
    Draft,
    Json,
    Trait,
    expression,
    in_default_namespace,
    is_running,
)


def _selector(draft: Draft, pod: Json) -> Json:
    """A `labelSelector` field, most often one that matches `pod` itself; rarely empty or absent."""
    app = pod["metadata"]["labels"]["app"] if draft.chance(0.65) else draft.pick(*TIERS)
    if draft.chance(0.1):
        return draft.pick({}, {"labelSelector": {}})
    among = expression(
        "app", draft.pick("In", "In", "NotIn"), *sorted({app, draft.pick(*draft.apps)})
    )
    selectors: list[Json] = [
        *[{"matchLabels": {"app": app}}] * 4,
        {"matchLabels": {"tier": TIERS[app]}},
        {"matchExpressions": [among]},
        {"matchLabels": {"app": app}, "matchExpressions": [expression("tier", "Exists")]},
    ]
    return {"labelSelector": draft.pick(*selectors)}


def _pod_term(draft: Draft, pod: Json) -> Json:
    term = {**_selector(draft, pod), "topologyKey": draft.pick(HOST, HOST, ZONE, ZONE, RACK)}
    if draft.chance(0.2):
        term["namespaces"] = draft.some(draft.namespaces, 1, 2)
    if draft.chance(0.2):
        term["namespaceSelector"] = draft.pick(
            {},
            {"matchLabels": {"env": "prod"}},
            {"matchLabels": {"kubernetes.io/metadata.name": draft.pick(*draft.namespaces)}},
            {"matchExpressions": [expression("env", "NotIn", "prod")]},
        )
    if "labelSelector" in term and draft.chance(0.25):
        term[draft.pick("matchLabelKeys", "mismatchLabelKeys")] = [REVISION]
    return term


def pod_affinity(draft: Draft) -> Trait:
    if draft.chance(0.7):
        draft.add_namespace("shop", env="prod")
        draft.add_namespace("staging", env="test")

    def trait(pod: Json) -> None:
        if is_running(pod) and draft.chance(0.65):
            return
        if not is_running(pod) and draft.chance(0.2):  # the first pod of its kind
            app = next(app for app in TIERS if app not in draft.apps)
            pod["metadata"]["labels"] |= {"app": app, "tier": TIERS[app]}
        kinds = [(k, w) for k in ("podAffinity", "podAntiAffinity") for w in (REQUIRED, PREFERRED)]
        for kind, when in draft.some(kinds, 1, 1 if is_running(pod) else 3):
            terms = [_pod_term(draft, pod) for _ in range(draft.pick(1, 1, 2))]
            if when == PREFERRED:
                terms = [
                    {"weight": draft.pick(1, 10, 35, 100), "podAffinityTerm": t} for t in terms
                ]
            pod["spec"].setdefault("affinity", {}).setdefault(kind, {})[when] = terms

    return trait


def _constraint(draft: Draft, pod: Json, key: str, when: str) -> Json:
    constraint = {
        "maxSkew": draft.pick(1, 1, 1, 2, 3),
        "topologyKey": key,
        "whenUnsatisfiable": when,
    }
    constraint |= _selector(draft, pod)
    if when == "DoNotSchedule" and draft.chance(0.35):
        constraint["minDomains"] = draft.pick(2, 3, 5, 13)
    for policy in ("nodeAffinityPolicy", "nodeTaintsPolicy"):
        if draft.chance(0.35):
            constraint[policy] = draft.pick("Honor", "Ignore")
    if "labelSelector" in constraint and draft.chance(0.2):
        constraint["matchLabelKeys"] = [REVISION]
    return constraint


def spread(draft: Draft) -> Trait:
    draft.apps = draft.apps[:2]
    draft.population = {
        name: max(count, draft.pick(0, 2, 3)) for name, count in draft.population.items()
    }
    if draft.chance(0.5):
        draft.add_namespace("staging", env="test")

    def trait(pod: Json) -> None:
        if not is_running(pod):
            kinds = [(k, w) for k in (ZONE, HOST) for w in ("DoNotSchedule", "ScheduleAnyway")]
            kinds += [(RACK, draft.pick("DoNotSchedule", "ScheduleAnyway"))]
            pod["spec"]["topologySpreadConstraints"] = [
                _constraint(draft, pod, key, when) for key, when in draft.some(kinds, 1, 3)
            ]
        elif (
            not draft.has_priorities and draft.chance(0.15) and pod["status"]["phase"] == "Running"
        ):
            # Only a running pod lingers: a finished one is deleted at once.
            pod["metadata"]["deletionTimestamp"] = "2025-03-02T00:00:00Z"

    return trait


def _controller(draft: Draft, kind: str, name: str, labels: Json) -> Json:
    """Add a controller; return the owner reference for its pods."""
    containers = [{"name": "app", "image": f"registry.example.com/{labels['app']}:1.0"}]
    template = {"metadata": {"labels": labels}, "spec": {"containers": containers}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    metadata = draft.add("apps/v1", kind, name, spec=spec)["metadata"]
    metadata["uid"] = str(uuid.UUID(int=draft.rng.getrandbits(128), version=4))
    return {"apiVersion": "apps/v1", "kind": kind, **metadata, "controller": True}


def owners(draft: Draft) -> Trait:
    """Services and controllers: their selectors are what default spread constraints count."""
    controllers: dict[tuple[str, str | None], Json] = {}
    for app in draft.apps:
        if draft.chance(0.5):
            selector = draft.pick({"app": app}, {"tier": TIERS[app]})
            draft.add("v1", "Service", app, spec={"selector": selector, "ports": [{"port": 80}]})
        if draft.chance(0.3):
            owner = _controller(draft, "StatefulSet", app, {"app": app})
            controllers |= {(app, revision): owner for revision in (*REVISIONS, None)}
        elif draft.chance(0.75):
            for revision in REVISIONS:
                labels = {"app": app, REVISION: revision}
                controllers[app, revision] = _controller(
                    draft, "ReplicaSet", f"{app}-{revision}", labels
                )

    def trait(pod: Json) -> None:
        labels = pod["metadata"]["labels"]
        owner = controllers.get((labels["app"], labels.get(REVISION)))
        if owner and in_default_namespace(pod):
            pod["metadata"]["ownerReferences"] = [owner]

    return trait
