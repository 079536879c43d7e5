"""Short ways to write manifests, and to read what became of them."""

import json

import yaml

import scheduler_core as sc

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
DRIVER = "disk.csi.example.com"
TAINT = {"key": "dedicated", "value": "batch", "effect": "NoSchedule"}


def manifest(api, kind, name, *, labels=None, namespace=None, **fields):
    metadata = {"name": name, "labels": labels, "namespace": namespace}
    stated = {key: value for key, value in metadata.items() if value}
    return {"apiVersion": api, "kind": kind, "metadata": stated, **fields}


def node(name, zone="a", *, cpu="4", pods=110, labels=None, **spec):
    labels = {HOST: name, **({ZONE: zone} if zone else {}), **(labels or {})}
    room = {"cpu": cpu, "memory": "16Gi", "pods": str(pods)}
    return manifest("v1", "Node", name, labels=labels, spec=spec, status={"allocatable": room})


def container(name="app", **resources):
    return {"name": name, "image": "app:1", "resources": resources}


def pod_spec(cpu="100m", *, port=None, claims=(), **fields):
    main = container(requests={"cpu": cpu})
    if port:
        main["ports"] = [{"containerPort": port, "hostPort": port}]
    volumes = [{"name": each, "persistentVolumeClaim": {"claimName": each}} for each in claims]
    return {"containers": [main], **({"volumes": volumes} if volumes else {}), **fields}


def pod(name, cpu="100m", *, on=None, app=None, labels=None, namespace=None, **fields):
    spec = pod_spec(cpu, **fields) | ({"nodeName": on} if on else {})
    labels = {"app": app or name, **(labels or {})}
    return manifest("v1", "Pod", name, labels=labels, namespace=namespace, spec=spec)


def deployment(name, replicas, cpu="100m", **fields):
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(cpu, **fields)}
    spec = {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template}
    return manifest("apps/v1", "Deployment", name, spec=spec)


def term(app, key=HOST, **fields):
    return {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": key, **fields}


def near(*terms):
    return {"podAffinity": {REQUIRED: list(terms)}}


def away_from(*terms):
    return {"podAntiAffinity": {REQUIRED: list(terms)}}


def spread(app, key=ZONE, **fields):
    return [{"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **term(app, key), **fields}]


def node_terms(key, *values):
    expression = {"key": key, "operator": "In", "values": list(values)}
    return {"nodeSelectorTerms": [{"matchExpressions": [expression]}]}


def priority_class(name, value, **fields):
    return manifest("scheduling.k8s.io/v1", "PriorityClass", name, value=value, **fields)


def budget(app, min_available):
    spec = {"minAvailable": min_available, "selector": {"matchLabels": {"app": app}}}
    return manifest("policy/v1", "PodDisruptionBudget", app, spec=spec)


def storage_class(name, mode="WaitForFirstConsumer", provisioner=DRIVER, **fields):
    fields |= {"provisioner": provisioner, "volumeBindingMode": mode}
    return manifest("storage.k8s.io/v1", "StorageClass", name, **fields)


def claim(name, class_name=None, *, size="1Gi", mode="ReadWriteOnce", **fields):
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": size}}, **fields}
    if class_name is not None:
        spec["storageClassName"] = class_name
    return manifest("v1", "PersistentVolumeClaim", name, spec=spec)


def volume(name, class_name="", *, size="1Gi", reach=None, labels=None, **fields):
    spec = {
        "storageClassName": class_name,
        "capacity": {"storage": size},
        "accessModes": ["ReadWriteOnce"],
        "csi": {"driver": DRIVER, "volumeHandle": name},
        **({"nodeAffinity": {"required": node_terms(*reach)}} if reach else {}),
        **fields,
    }
    return manifest("v1", "PersistentVolume", name, labels=labels, spec=spec)


def volume_limit(node_name, count):
    driver = {"name": DRIVER, "nodeID": node_name, "allocatable": {"count": count}}
    return manifest("storage.k8s.io/v1", "CSINode", node_name, spec={"drivers": [driver]})


def configuration(*profiles, **fields):
    kind = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration"}
    return {**kind, "profiles": list(profiles), **fields}


def steps(*listed):
    spec = {"steps": list(listed)}
    return {"apiVersion": "placement.playground/v1", "kind": "Scenario", "spec": spec}


def text_of(*objects):
    """As block YAML, so that each value has a line of its own."""
    return yaml.dump_all(json.loads(json.dumps(objects)), Dumper=yaml.CSafeDumper, sort_keys=False)


def explain(*objects, pod="web"):
    return sc.explain(sc.load(text_of(*objects)), pod).to_dict()


def feasible(*objects, pod="web"):
    nodes = explain(*objects, pod=pod)["nodes"]
    return [name for name, verdict in nodes.items() if verdict["feasible"]]


class Outcome:
    def __init__(self, *objects, **options):
        result = sc.simulate(sc.load(text_of(*objects)), **options).to_dict()
        self.pods = {each["name"]: each for each in result["pods"]}
        self.events, self.warnings = result["events"], result["warnings"]

    def all(self, reason):
        """The time and the object's name of each event with that reason."""
        found = (each for each in self.events if each["reason"] == reason)
        return [(each["time"], each["object"].rpartition("/")[2]) for each in found]

    def placed(self, name):
        """When and where the pod was bound; None if it never was."""
        times = [time for time, each in self.all("Scheduled") if each == name]
        return (times[-1], self.pods[name]["node"]) if times else None
