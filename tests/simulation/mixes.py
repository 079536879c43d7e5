"""Random scenarios that mix every kind of workload and step."""

from random import Random

from tests.simulation import builders as b

NAMES = ("web", "api", "db", "kv")
KINDS = dict(zip(NAMES, ("Deployment", "Deployment", "StatefulSet", "StatefulSet"), strict=True))
POLICIES = (
    b.policy("RemoveDuplicates"),
    b.policy("RemovePodsViolatingTopologySpreadConstraint"),
    b.policy("RemovePodsViolatingNodeTaints", evictor={"evictDaemonSetPods": True}),
    b.policy("RemovePodsViolatingInterPodAntiAffinity", evictor={"nodeFit": True}),
    b.policy("PodLifeTime", {"maxPodLifeTimeSeconds": 700}, maxNoOfPodsToEvictTotal=2),
    b.policy("HighNodeUtilization", {"thresholds": {"cpu": 30}}, {"minPodAge": "5m"}),
    b.policy("LowNodeUtilization", {"thresholds": {"cpu": 30}, "targetThresholds": {"cpu": 50}}),
)


def _pod(luck, app):
    rules = (
        {},
        {},
        b.spread(app=app),
        b.spread(b.HOST, app, "ScheduleAnyway"),
        b.anti_affinity(app),
        b.preferring("a"),
        b.tolerating(b.UNREACHABLE, 20),
        b.tolerating("bad", 200),
        {"zone": "b"},
        {"priorityClassName": "high"},
    )
    timings = ({}, {}, {}, {"startup": "never"}, {"startup": "0s"}, {"runtime": "100s"})
    return {
        "cpu": luck.choice(("100m", "500m", "2")),
        "terminationGracePeriodSeconds": luck.choice((0, 30)),
        "annotations": b.timing(**luck.choice(timings)),
        **luck.choice(rules),
    }


def _object(luck):
    name, replicas = luck.choice(NAMES), luck.randrange(6)
    strategy = luck.choice(({}, {"type": "Recreate"}, b.rolling(0, 1), b.rolling("50%", 0)))
    partition = {"rollingUpdate": {"partition": luck.randrange(2)}}
    where = luck.choice((b.A, b.B, None))
    owner = luck.choice((None, "ReplicaSet/web-1", "StatefulSet/db", "DaemonSet/logs", "Job/old"))
    if KINDS[name] == "Deployment":
        extra = {"strategy": strategy, "paused": luck.random() < 0.1}
    else:
        extra = {
            "podManagementPolicy": luck.choice(("OrderedReady", "Parallel")),
            "updateStrategy": luck.choice((partition, {"type": "OnDelete"})),
            "volumeClaimTemplates": luck.choice(([], b.claims())),
            "persistentVolumeClaimRetentionPolicy": {
                "whenScaled": luck.choice(("Retain", "Delete"))
            },
        }
    extra["minReadySeconds"] = luck.choice((0, 0, 10))
    replicated = b.workload(KINDS[name], name, _pod(luck, name), replicas=replicas, **extra)
    concurrency = luck.choice(("Allow", "Forbid", "Replace"))
    return luck.choice(
        (
            *[replicated] * 5,
            b.daemon_set(pod=_pod(luck, "logs"), updateStrategy=luck.choice(({}, b.rolling(1, 0)))),
            b.job(pod=_pod(luck, "work"), parallelism=2, completions=3, ttlSecondsAfterFinished=50),
            b.cron_job("*/7 * * * *", _pod(luck, "tick"), concurrencyPolicy=concurrency),
            b.budget(name, **luck.choice(({"minAvailable": 2}, {"maxUnavailable": "30%"}))),
            b.pod(f"db-{replicas}", where, name, owner, **_pod(luck, name)),
            b.node("extra", ready=luck.choice(("True", "False"))),
        )
    )


def step(luck, time):
    name = luck.choice(NAMES)
    ref = f"{KINDS[name]}/{name}"
    target = luck.choice(({"node": b.A}, {"node": b.B}, {"zone": "zone-a"}, {"selector": {}}))
    on_nodes = (
        "fail",
        "fail",
        "recover",
        "recover",
        "remove",
        "fill",
        "cordon",
        "uncordon",
        "drain",
    )
    doomed = (ref, "DaemonSet/logs", "CronJob/tick", "Pod/db-0", "PersistentVolumeClaim/data-db-0")
    key = luck.choice(("bad", "node.kubernetes.io/out-of-service"))
    actions = (
        *({action: target} for action in on_nodes),
        {"taint": {**target, "key": key, "effect": luck.choice(("NoSchedule", "NoExecute"))}},
        {"untaint": {**target, "key": key}},
        {"label": {**target, "labels": {b.ZONE: luck.choice(("zone-c", None))}}},
        {"addNodes": {"zones": ["zone-a"]}},
        *[{"apply": [_object(luck), _object(luck)]}] * 3,
        {"delete": luck.choice((*doomed, "Namespace/default"))},
        {"scale": {"workload": ref, "replicas": luck.randrange(8)}},
        {"restart": {"workload": luck.choice((ref, "DaemonSet/logs"))}},
        {"deschedule": {}},
        {"expect": {"workload": ref, "ready": 1}},
    )
    return b.at(time, **luck.choice(actions))


def mix(seed, *more_steps, **settings):
    """The text of a scenario. Its last step makes every name known that another may use."""
    luck = Random(seed)
    objects = {(each["kind"], each["metadata"]["name"]): each for each in map(_object, [luck] * 9)}
    steps = [step(luck, luck.randrange(0, 900, luck.choice((5, 60)))) for _ in range(8)]
    named = [b.workload(kind, name) for name, kind in (*KINDS.items(), ("logs", "DaemonSet"))]
    return b.source(
        b.priority_class("high", 100),
        luck.choice(POLICIES),
        *objects.values(),
        steps=[*more_steps, *steps, b.at(900, apply=named)],
        per_zone=luck.choice((1, 2, 4)),
        descheduler={
            "mode": luck.choice(("Job", "Deployment", "CronJob")),
            "schedule": "@every 7m",
        },
        seed=seed,
        **settings,
    )
