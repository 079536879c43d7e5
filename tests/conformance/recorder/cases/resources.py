"""Requests, limits, overhead and crowded nodes."""

from tests.conformance.recorder.cases.draft import GPU, Draft, Json, Trait, is_running

SMALL = {
    "cpu": ("0", 0.1, "0.25", "100m", "333m", "0.0005", "5e-2"),
    "memory": ("0", "64Mi", "129e6", "100M", "1e3", "1500m", 134217728, "250000Ki"),
}
LARGE = {
    "cpu": (1, "1500m", 0.5, "1.7", "2", "3500m", "4", "7.5", "12"),
    "memory": ("1G", "1Gi", "1.5Gi", "4G", "4Gi", "8Gi", "8e9", "15Gi", "30G"),
}


def _container(draft: Draft, name: str, sizes: Json, extras: bool) -> Json:
    amounts = {key: draft.pick(*values) for key, values in sizes.items() if draft.chance(0.8)}
    if extras and draft.chance(0.2):
        amounts["ephemeral-storage"] = draft.pick("500Mi", "8Gi", "20G", "20Gi", "60Gi")
    roomy = {"cpu": "16", "memory": "64Gi"}
    options: list[Json] = [{"requests": amounts}, {"requests": amounts}]
    if extras:
        options += [{"limits": amounts}, {"requests": amounts, "limits": roomy}]
    wanted = draft.pick(*options)
    if extras and draft.chance(0.15):
        wanted["limits"] = {**wanted.get("limits", {}), GPU: draft.pick(0, 1, 1, "2", 4)}
    if extras and "memory" in amounts and draft.chance(0.06):
        wanted["limits"] = {**wanted.get("limits", {}), "hugepages-2Mi": draft.pick("256Mi", "1Gi")}
    wanted = {key: value for key, value in wanted.items() if value}
    return {"name": name, "image": "busybox:1.36", **({"resources": wanted} if wanted else {})}


def _round_up_cpu(spec: Json) -> None:
    """The API server sums a pod-level request before it rounds, and then finds it too small."""
    for container in spec["containers"] + spec.get("initContainers", []):
        requests = container.get("resources", {}).get("requests", {})
        if requests.get("cpu") == "0.0005":
            requests["cpu"] = "1m"


def resources(draft: Draft) -> Trait:
    few_pods = draft.pick(0, 0.3, 0.7)
    for node in draft.nodes:
        name, room = node["metadata"]["name"], node["status"]["allocatable"]
        cores = draft.cores[name]
        room["cpu"] = draft.pick(str(cores), cores, f"{cores * 1000 - 80}m", f"{cores - 0.5}")
        room["memory"] = draft.pick(room["memory"], f"{cores * 2}G", f"{cores * 3_904_512}Ki")
        if draft.chance(0.75):
            room["ephemeral-storage"] = draft.pick("20G", "20Gi", "47233297124", "100Gi")
        if draft.chance(0.4):
            room[GPU] = draft.pick("0", "1", "2", "4")
        if draft.chance(0.3):
            room["hugepages-2Mi"] = draft.pick("512Mi", "2Gi")
        if draft.chance(few_pods):
            room["pods"] = str(max(1, draft.population[name] + draft.pick(0, 0, 1)))
    ceiling, usual = {"cpu": "2", "memory": "3Gi"}, {"cpu": "700m", "memory": "900Mi"}
    defaults = draft.pick(
        {"default": ceiling, "defaultRequest": usual},
        {"default": ceiling},
        {"defaultRequest": usual},
        {"max": ceiling},
    )
    draft.add("v1", "Namespace", "limited")
    limits = {"limits": [{"type": "Container", **defaults}]}
    draft.add("v1", "LimitRange", "defaults", spec=limits)["metadata"]["namespace"] = "limited"
    overhead = {"cpu": draft.pick("250m", "1"), "memory": draft.pick("120Mi", "1Gi")}
    runtime = draft.add("node.k8s.io/v1", "RuntimeClass", "kata", handler="kata")
    runtime["overhead"] = {"podFixed": overhead}
    if draft.chance(0.3):
        runtime["scheduling"] = {"nodeSelector": {"disktype": "ssd"}}

    def trait(pod: Json) -> None:
        spec = pod["spec"]
        style = draft.pick("plain", "plain", "plain", "plain", "pod-level", "limited")
        plain = style == "plain"

        def container(name: str) -> Json:
            large = plain and draft.chance(0.25 if is_running(pod) else 0.6)
            return _container(draft, name, LARGE if large else SMALL, extras=plain)

        spec["containers"] = [container(name) for name in ("app", "proxy")[: draft.pick(1, 1, 2)]]
        if draft.chance(0.4):
            spec["initContainers"] = [
                container(f"init-{n}") | draft.pick({}, {"restartPolicy": "Always"})
                for n in range(draft.pick(1, 2, 3))
            ]
        if style == "pod-level":
            _round_up_cpu(spec)
            whole = {
                "cpu": draft.pick("1800m", "2", "5"),
                "memory": draft.pick("2Gi", "6G", "12Gi"),
            }
            amounts = {key: whole[key] for key in draft.some(list(whole), 1, 2)}
            spec["resources"] = dict.fromkeys(draft.some(["requests", "limits"], 1, 2), amounts)
        if style == "limited" and not is_running(pod):
            pod["metadata"]["namespace"] = "limited"
            if draft.chance(0.3):
                spec["containers"][0]["resources"] = {"limits": {"cpu": "1500m"}}
        if draft.chance(0.15):
            spec["runtimeClassName"] = "kata"
        if is_running(pod) and draft.chance(0.08):
            spec["restartPolicy"] = "Never"
            pod["status"]["phase"] = draft.pick("Succeeded", "Failed")

    return trait


def crowding(draft: Draft) -> Trait:
    """Nodes that are nearly full, and pending pods that are large."""
    draft.population = {
        name: draft.pick(2, 3, 4 if len(draft.nodes) < 7 else 2) for name in draft.cores
    }
    fullness = draft.pick((0.5, 0.8, 1), (0.85, 0.95, 1), (0.85, 0.95, 1))

    def trait(pod: Json) -> None:
        if node := pod["spec"].get("nodeName"):
            share = draft.cores[node] * draft.pick(*fullness) / draft.population[node]
            requests = {"cpu": f"{int(share * 20) * 50}m", "memory": f"{int(share * 15) * 128}Mi"}
        else:
            cpu = draft.pick("100m", "500m", "1", "1500m", "2", "3", "4", "6")
            requests = {"cpu": cpu, "memory": draft.pick("256Mi", "1Gi", "2Gi", "6Gi")}
        pod["spec"]["containers"][0]["resources"] = {"requests": requests}

    return trait
