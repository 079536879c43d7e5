"""Claims, volumes, storage classes and attachment limits."""

from tests.conformance.recorder.cases.draft import (
    DRIVER,
    HOST,
    ZONE,
    Draft,
    Json,
    Trait,
    expression,
    in_default_namespace,
    is_running,
)


def _node_selector(key: str, *values: str) -> Json:
    return {"nodeSelectorTerms": [{"matchExpressions": [expression(key, "In", *values)]}]}


def _claim(draft: Draft, name: str, storage_class: str | None, size: str = "10Gi") -> Json:
    spec: Json = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    if storage_class:
        spec["storageClassName"] = storage_class
    return draft.add("v1", "PersistentVolumeClaim", name, spec=spec)


def _volume(draft: Draft, name: str, storage_class: str, size: str, phase: str) -> Json:
    spec = {"storageClassName": storage_class, "capacity": {"storage": size}}
    volume = draft.add("v1", "PersistentVolume", name, spec=spec, status={"phase": phase})
    volume["spec"]["accessModes"] = ["ReadWriteOnce"]
    return volume


def _bound_claim(draft: Draft, name: str, zone: str | None) -> str:
    claim = _claim(draft, name, "immediate")
    volume = _volume(draft, f"pv-{name}", "immediate", "10Gi", "Bound")
    claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
    claim["spec"]["volumeName"], claim["status"] = f"pv-{name}", {"phase": "Bound"}
    volume["spec"]["claimRef"] = {"namespace": "default", "name": name}
    volume["spec"]["csi"] = {"driver": DRIVER, "volumeHandle": f"vol-{name}"}
    if draft.chance(0.3):
        claim["spec"]["accessModes"] = volume["spec"]["accessModes"] = ["ReadWriteOncePod"]
    if zone and draft.chance(0.5):
        volume["spec"]["nodeAffinity"] = {"required": _node_selector(ZONE, zone)}
    elif zone:
        key = draft.pick(ZONE, ZONE, "failure-domain.beta.kubernetes.io/zone")
        volume["metadata"]["labels"] = {
            key: draft.pick(zone, zone, f"{zone}__{draft.pick(*draft.zones)}")
        }
    return name


def disks(draft: Draft) -> Trait:
    """Disks that pods name directly, so few that they often clash."""
    sources: list[Json] = [
        {"gcePersistentDisk": {"pdName": "shared"}},
        {"awsElasticBlockStore": {"volumeID": "shared"}},
        {"iscsi": {"targetPortal": "192.0.2.1:3260", "iqn": "iqn.2001-04.com.example:a", "lun": 0}},
        {"rbd": {"monitors": ["192.0.2.1:6789"], "image": "shared"}},
        {"rbd": {"monitors": ["192.0.2.1:6789"], "pool": "rbd", "image": "shared"}},
    ]
    sources = draft.some(sources, 2, 3)

    def trait(pod: Json) -> None:
        [(kind, source)] = draft.pick(*sources).items()
        volume = {"name": "disk", kind: source | {"readOnly": draft.chance(0.5)}}
        pod["spec"].setdefault("volumes", []).append(volume)

    return trait


def volumes(draft: Draft) -> Trait:
    zones = [*draft.zones, *draft.zones, draft.region + "f"]  # the last has no nodes
    waits = {"volumeBindingMode": "WaitForFirstConsumer"}
    allowed = {"key": ZONE, "values": sorted(set(draft.some(zones, 1, 2)))}
    classes: dict[str, Json] = {
        "immediate": {},
        "anywhere": waits,
        "zonal": {**waits, "allowedTopologies": [{"matchLabelExpressions": [allowed]}]},
        "local": {**waits, "provisioner": "kubernetes.io/no-provisioner"},
    }
    default = draft.pick("zonal", "zonal", "immediate", None)
    for name, fields in classes.items():
        added = draft.add("storage.k8s.io/v1", "StorageClass", name, provisioner=DRIVER)
        added |= fields
        if name == default:
            added["metadata"]["annotations"] = {
                "storageclass.kubernetes.io/is-default-class": "true"
            }
    for node in draft.some(list(draft.cores), 0, 3):
        disk = _volume(
            draft, f"disk-{node}", "local", draft.pick("5Gi", "50Gi", "200Gi"), "Available"
        )
        disk["spec"]["local"] = {"path": "/mnt/disks/ssd0"}
        disk["spec"]["nodeAffinity"] = {"required": _node_selector(HOST, node)}
    for node in draft.cores if draft.chance(0.6) else ():
        driver = {"name": DRIVER, "nodeID": node, "allocatable": {"count": draft.pick(1, 1, 2, 3)}}
        draft.add("storage.k8s.io/v1", "CSINode", node, spec={"drivers": [driver]})
    homes = [*draft.some(zones, 3, 3), draft.pick(zones[-1], zones[-1], None)]
    free = [_bound_claim(draft, f"data-{n}", zone) for n, zone in enumerate(homes)]
    for name in classes:
        _claim(draft, f"new-{name}", name, draft.pick("10Gi", "100Gi"))
    _claim(draft, "new-default", None)
    unbound = ["new-zonal", "new-zonal", "new-anywhere", "new-local", "new-default"]
    zone_of = {
        node["metadata"]["name"]: node["metadata"]["labels"].get(ZONE) for node in draft.nodes
    }
    in_use: list[str] = []

    def trait(pod: Json) -> None:
        if not in_default_namespace(pod) or (is_running(pod) and draft.chance(0.55)):
            return
        if is_running(pod):
            zone = zone_of[pod["spec"]["nodeName"]]
            claims = [_bound_claim(draft, f"data-{pod['metadata']['name']}", zone)]
            in_use.extend(claims)
        else:
            pools = [free] * 5 + [in_use or free] * 3 + [unbound] * 3 + [["new-immediate", "lost"]]
            claims = sorted({draft.pick(*draft.pick(*pools)) for _ in range(draft.pick(1, 1, 2))})
        pod["spec"]["volumes"] = [
            {"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in claims
        ]

    return trait
