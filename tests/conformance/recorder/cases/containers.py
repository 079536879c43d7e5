"""Host ports and images."""

from tests.conformance.recorder.cases.draft import Draft, Json, Trait, is_running

IMAGE_MEGABYTES = {
    ("nginx:latest", "docker.io/library/nginx:latest"): 67,
    ("docker.io/library/redis:7",): 420,
    ("postgres:16",): 610,
    ("registry.example.com:5000/trainer:latest",): 2900,
    ("registry.example.com/java-app@sha256:" + "4f" * 32, "registry.example.com/java-app:2"): 880,
    ("registry.k8s.io/pause:3.10",): 1,
}


def ports(draft: Draft) -> Trait:
    numbers = draft.some([80, 443, 8080, 9100], 1, 2)
    draft.population = {
        name: max(count, draft.pick(1, 2)) for name, count in draft.population.items()
    }

    def trait(pod: Json) -> None:
        spec = pod["spec"]
        if draft.chance(0.2):
            spec["hostNetwork"] = True
        holder = spec["containers"][0]
        if draft.chance(0.15):
            holder = {"name": "exporter", "image": "busybox:1.36"}
            holder |= draft.pick({}, {"restartPolicy": "Always"})
            spec.setdefault("initContainers", []).append(holder)
        for number in draft.some(numbers, 1, 2):
            port: Json = {"containerPort": number}
            if "hostNetwork" not in spec and draft.chance(0.9):
                port["hostPort"] = number
            if draft.chance(0.25):
                port["protocol"] = draft.pick("TCP", "UDP", "UDP", "SCTP")
            if draft.chance(0.3):
                port["hostIP"] = draft.pick("0.0.0.0", "127.0.0.1", "192.0.2.10")
            holder.setdefault("ports", []).append(port)

    return trait


def busy_ports(draft: Draft) -> Trait:
    """So many running pods that a port is often taken on every node."""
    draft.population = dict.fromkeys(
        draft.cores, draft.pick(2, 3, 4 if len(draft.nodes) < 7 else 3)
    )
    return ports(draft)


def images(draft: Draft) -> Trait:
    for node in draft.nodes:
        if pulled := draft.some(list(IMAGE_MEGABYTES), 0, 4):
            node["status"]["images"] = [
                {"names": list(names), "sizeBytes": IMAGE_MEGABYTES[names] * 1_000_003}
                for names in pulled
            ]
    names = [name for names in IMAGE_MEGABYTES for name in names]
    names += ["nginx", "redis:7", "registry.example.com:5000/trainer"]

    def trait(pod: Json) -> None:
        if is_running(pod):
            return
        spec = pod["spec"]
        if draft.chance(0.4):
            spec.setdefault(draft.pick("containers", "initContainers"), []).append(
                {"name": "extra"}
            )
        for container in spec["containers"] + spec.get("initContainers", []):
            container["image"] = draft.pick(*names)

    return trait
