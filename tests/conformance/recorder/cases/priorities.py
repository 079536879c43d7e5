"""Priority classes, budgets, and pods that must preempt their neighbours."""

from tests.conformance.recorder.cases.draft import (
    HOST,
    REGION,
    REQUIRED,
    Draft,
    Json,
    Trait,
    expression,
    in_default_namespace,
    is_running,
)


def priorities(draft: Draft) -> Trait:
    draft.has_priorities = True
    values = {"scavenger": -10, "low": 100, "normal": 1000, "high": 100_000, "patient": 100_000}
    classes = {
        name: draft.add("scheduling.k8s.io/v1", "PriorityClass", name, value=value)
        for name, value in values.items()
    }
    classes["patient"]["preemptionPolicy"] = "Never"
    running: list[str | None] = ["scavenger", "low", "low", "normal", "normal", "high"]
    if draft.chance(0.3):
        classes["normal"]["globalDefault"] = True
    else:
        running.append(None)
    running = draft.some(running, 2, 7)
    pending = [None, "low", "normal", "normal", "high", "high", "patient", "system-node-critical"]

    def trait(pod: Json) -> None:
        if name := draft.pick(*(running if is_running(pod) else pending)):
            pod["spec"]["priorityClassName"] = name

    return trait


def rivalry(draft: Draft) -> Trait:
    """Small pending pods that are kept out by their neighbours, not by a lack of room."""

    def trait(pod: Json) -> None:
        spec, labels = pod["spec"], pod["metadata"]["labels"]
        if is_running(pod):
            if draft.chance(0.5):
                shy = {"labelSelector": {"matchLabels": {"noisy": "true"}}}
                shy_of = {**shy, "topologyKey": draft.pick(HOST, REGION)}
                spec["affinity"] = {"podAntiAffinity": {REQUIRED: [shy_of]}}
            return
        spec["containers"][0]["resources"] = {"requests": {"cpu": "50m"}}
        apps = expression("app", "In", *sorted({labels["app"], *draft.some(draft.apps, 1, 3)}))
        term = {"labelSelector": {"matchExpressions": [apps]}, "topologyKey": HOST}
        cause = draft.pick("own rule", "their rule", "spread", "spread")
        if cause == "own rule":
            spec["affinity"] = {"podAntiAffinity": {REQUIRED: [term]}}
        elif cause == "their rule":
            labels["noisy"] = "true"
        else:
            # More domains than there can be: the global minimum then counts as zero.
            hard = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "minDomains": 13}
            spec["topologySpreadConstraints"] = [term | hard]

    return trait


def nominees(draft: Draft, traits: list[tuple[Trait, float]]) -> list[Json]:
    """Pods that keep their nomination for ever, as they fit nowhere and may not preempt."""
    for value in (50, 1000, 100_000):
        added = draft.add("scheduling.k8s.io/v1", "PriorityClass", f"waits-{value}", value=value)
        added["preemptionPolicy"] = "Never"
    pods = [draft.dress(draft.pod(), traits) for _ in range(draft.pick(2, 4, 8))]
    for pod in pods:
        pod["metadata"]["name"] = pod["metadata"]["name"].replace("probe", "nominee")
        pod["spec"]["priorityClassName"] = f"waits-{draft.pick(50, 1000, 100_000, 100_000)}"
        pod["spec"]["nodeSelector"] = {"nowhere": "true"}
        pod["status"] = {"nominatedNodeName": draft.pick(*draft.cores)}
    return pods


def add_budgets(draft: Draft, running: list[Json]) -> None:
    """Budgets, with the status that the disruption controller would give them."""
    for app in draft.some(draft.apps, 0, 3):
        healthy = sum(
            pod["metadata"]["labels"]["app"] == app and pod["status"]["phase"] == "Running"
            for pod in filter(in_default_namespace, running)
        )
        wanted = max(0, healthy - draft.pick(0, 0, 1, 2))
        spec = {"minAvailable": wanted, "selector": {"matchLabels": {"app": app}}}
        status = {"currentHealthy": healthy, "desiredHealthy": wanted}
        status["disruptionsAllowed"] = healthy - wanted
        draft.add("policy/v1", "PodDisruptionBudget", app, spec=spec, status=status)
