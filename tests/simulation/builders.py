"""Short ways to write a scenario, and to read its result."""

import json
from collections import Counter

import scheduler_core as sc

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
A, B, C = (f"worker-zone-{letter}-1" for letter in "abc")
UNREACHABLE = "node.kubernetes.io/unreachable"
_GROUPS = {
    "Job": "batch/v1",
    "CronJob": "batch/v1",
    "PodDisruptionBudget": "policy/v1",
    "NodePool": "karpenter.sh/v1",
    "HorizontalPodAutoscaler": "autoscaling/v2",
    "VerticalPodAutoscaler": "autoscaling.k8s.io/v1",
}


def pod_spec(cpu=None, image="app:1", zone=None, memory=None, limits=None, **fields):
    container = {"name": "main", "image": image}
    requests = {name: amount for name, amount in (("cpu", cpu), ("memory", memory)) if amount}
    if requests or limits:
        container["resources"] = {"requests": requests} | ({"limits": limits} if limits else {})
    if zone:
        fields["nodeSelector"] = {ZONE: f"zone-{zone}"}
    return {"containers": [container], **fields}


def timing(**seconds):
    return {f"placement.playground/{name}": value for name, value in seconds.items()}


def template(app, annotations=None, **fields):
    metadata = {"labels": {"app": app}, "annotations": annotations or {}}
    return {"metadata": metadata, "spec": pod_spec(**fields)}


def _object(kind, name, spec):
    version = _GROUPS.get(kind, "apps/v1")
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec}


def workload(kind, name, pod=None, **spec):
    """`pod` holds the arguments of `template`."""
    selector = {"matchLabels": {"app": name}}
    return _object(
        kind, name, {"selector": selector, "template": template(name, **pod or {}), **spec}
    )


def deployment(name="web", replicas=1, pod=None, **spec):
    return workload("Deployment", name, pod, replicas=replicas, **spec)


def stateful_set(name="db", replicas=1, pod=None, **spec):
    return workload("StatefulSet", name, pod, replicas=replicas, **spec)


def daemon_set(name="logs", pod=None, **spec):
    return workload("DaemonSet", name, pod, **spec)


def job(name="work", pod=None, **spec):
    pods = template(name, restartPolicy="Never", **pod or {})
    return _object("Job", name, {"template": pods, **spec})


def cron_job(schedule, pod=None, name="tick", **spec):
    jobs = {"spec": job(name, pod)["spec"]}
    return _object("CronJob", name, {"schedule": schedule, "jobTemplate": jobs, **spec})


def budget(app="web", name=None, **spec):
    selector = {"matchLabels": {"app": app}}
    return _object("PodDisruptionBudget", name or app, {"selector": selector, **spec})


def owned_by(owner):
    kind, name = owner.split("/")
    return [{"kind": kind, "name": name, "controller": True}]


def pod(name, node=None, app="web", owner=None, labels=None, status=None, metadata=None, **fields):
    written = template(app, **fields)
    written["metadata"] |= {"name": name, **(metadata or {})}
    written["metadata"]["labels"] |= labels or {}
    if owner:
        written["metadata"]["ownerReferences"] = owned_by(owner)
    if node:
        written["spec"]["nodeName"] = node
    return {"apiVersion": "v1", "kind": "Pod", **written, "status": status or {}}


def node(name, zone="a", ready="True", cpu="4", **spec):
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOST: name, ZONE: f"zone-{zone}"}},
        "spec": spec,
        "status": {
            "allocatable": {"cpu": cpu, "memory": "16Gi", "pods": "110"},
            "conditions": [{"type": "Ready", "status": ready}],
        },
    }


def priority_class(name, value):
    version, metadata = "scheduling.k8s.io/v1", {"name": name}
    return {"apiVersion": version, "kind": "PriorityClass", "metadata": metadata, "value": value}


def policy(plugin, args=None, evictor=None, **limits):
    balances = plugin.endswith(("Utilization", "Duplicates", "Constraint"))
    profile = {
        "name": "default",
        "pluginConfig": [
            {"name": plugin, "args": args or {}},
            {"name": "DefaultEvictor", "args": evictor or {}},
        ],
        "plugins": {"balance" if balances else "deschedule": {"enabled": [plugin]}},
    }
    header = {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy"}
    return {**header, "profiles": [profile], **limits}


def node_pool(name="default", types=None, bought="on-demand", needs=(), claim=None, **spec):
    """`needs` are more requirements, and `claim` has `labels` and other fields of the template."""
    wishes = [("karpenter.sh/capacity-type", "In", [bought])] if bought else []
    wishes += [("node.kubernetes.io/instance-type", "In", types.split())] if types else []
    requirements = [{"key": k, "operator": op, "values": v} for k, op, v in (*wishes, *needs)]
    claim = dict(claim or {})
    metadata = {"labels": claim.pop("labels", {})}
    nodes = {"metadata": metadata, "spec": {"requirements": requirements, **claim}}
    return _object("NodePool", name, {"template": nodes, **spec})


def hpa(target=50, least=1, most=20, name="web", **spec):
    aim = {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": target}}
    usual = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": name},
        "minReplicas": least,
        "maxReplicas": most,
        "metrics": [{"type": "Resource", "resource": aim}],
    }
    return _object("HorizontalPodAutoscaler", name, usual | spec)


def vpa(name="web", **spec):
    usual = {
        "targetRef": {"kind": "Deployment", "name": name},
        "updatePolicy": {"updateMode": "Off"},
    }
    return _object("VerticalPodAutoscaler", name, usual | spec)


def spread(key=ZONE, app="web", when="DoNotSchedule", **fields):
    constraint = {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when}
    selector = {"labelSelector": {"matchLabels": {"app": app}}}
    return {"topologySpreadConstraints": [constraint | selector | fields]}


def anti_affinity(app="web"):
    term = {"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": HOST}
    rules = {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
    return {"affinity": {"podAntiAffinity": rules}}


def preferring(zone):
    wish = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [f"zone-{zone}"]}]}
    terms = [{"weight": 100, "preference": wish}]
    return {
        "affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": terms}}
    }


def tolerating(key, seconds=None):
    limit = {} if seconds is None else {"tolerationSeconds": seconds}
    return {"tolerations": [{"key": key, "operator": "Exists", "effect": "NoExecute", **limit}]}


def rolling(surge, unavailable):
    return {"rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}


def claims(name="data"):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return [{"metadata": {"name": name}, "spec": spec}]


def at(time, **action):
    return {"at": time, **action}


def scale(time, replicas, workload="Deployment/web"):
    return at(time, scale={"workload": workload, "replicas": replicas})


def usage(time, workload="Deployment/web", **amounts):
    return at(time, usage={"workload": workload, **amounts})


def restart(time, workload="Deployment/web"):
    return at(time, restart={"workload": workload})


def source(*objects, steps=(), zones="abc", per_zone=1, **settings):
    """The nodes have 4 CPUs each. Other keywords are fields of the Scenario."""
    names = [f"zone-{letter}" for letter in zones]
    groups = [{"name": "worker", "zones": names, "nodesPerZone": per_zone}] if zones else []
    spec = {"nodeGroups": groups, "steps": list(steps), **settings}
    scenario = {"apiVersion": "placement.playground/v1", "kind": "Scenario", "spec": spec}
    return "\n---\n".join(map(json.dumps, (scenario, *objects)))


def play(*objects, **settings):
    return Outcome(sc.simulate(sc.load(source(*objects, **settings))).to_dict())


class Outcome:
    def __init__(self, result):
        self.result = result
        self.time, self.ending = result["time"], result["ending"]["reason"]
        self.why = result["ending"]["message"]
        self.nodes = {each["name"]: each for each in result["nodes"]}
        self.stuck = [each["message"] for each in result["stuck"]]
        self.warnings = [each["message"] for each in result["warnings"]]

    def pods(self, prefix=""):
        return [each for each in self.result["pods"] if each["name"].startswith(prefix)]

    def names(self, prefix=""):
        return sorted(each["name"] for each in self.pods(prefix))

    def statuses(self, prefix=""):
        return Counter(each["status"] for each in self.pods(prefix))

    def hosts(self, prefix=""):
        """Of the pods that are serving."""
        return Counter(each["node"] for each in self.pods(prefix) if each["ready"])

    def zones(self, prefix=""):
        """Of the pods that are serving, by the zone's letter."""
        return Counter(self.nodes[name]["zone"][-1] for name in self.hosts(prefix).elements())

    def serving(self, prefix=""):
        return self.hosts(prefix).total()

    def types(self):
        return Counter(filter(None, (each.get("instanceType") for each in self.nodes.values())))

    def taints(self, name):
        return sorted(
            f"{t['key'].split('/')[-1]}:{t['effect']}" for t in self.nodes[name]["taints"]
        )

    def events(self, reason, prefix=""):
        found = (each for each in self.result["events"] if each["reason"] == reason)
        return [each for each in found if each["object"].split("/")[-1].startswith(prefix)]

    def times(self, reason, prefix=""):
        return [each["time"] for each in self.events(reason, prefix)]

    def subjects(self, reason, prefix=""):
        return [each["object"].split("/")[-1] for each in self.events(reason, prefix)]

    def messages(self, reason, prefix=""):
        return [each["message"] for each in self.events(reason, prefix)]
