"""Seeded scenarios in which many rules, priorities and node changes meet on a few nodes."""

import random

from tests.scheduler.builders import (
    HOST,
    PREFERRED,
    TAINT,
    ZONE,
    away_from,
    budget,
    deployment,
    near,
    node,
    priority_class,
    spread,
    steps,
    term,
)

APPS = ("web", "api", "db", "cache", "batch", "queue")
PRIORITIES = {"low": -10, "normal": 10, "high": 1000}


def _node(dice, name):
    return node(
        name,
        dice.choice([*"aabbcc", None]),
        cpu=dice.choice("248"),
        pods=dice.choice([3, 110, 110]),
        labels={"disk": dice.choice(["ssd", "hdd"])},
        taints=[TAINT] if dice.random() < 0.2 else [],
    )


def _deployment(dice, name):
    def rule():
        return term(dice.choice([name, dice.choice(APPS)]), dice.choice([HOST, HOST, ZONE]))

    preferred = {"podAffinity": {PREFERRED: [{"weight": 10, "podAffinityTerm": rule()}]}}
    variant = dice.choice(
        [
            {},
            {"minDomains": 3},
            {"nodeTaintsPolicy": "Honor"},
            {"whenUnsatisfiable": "ScheduleAnyway"},
        ]
    )
    options = {
        "port": 80,
        "nodeSelector": {"disk": "ssd"},
        "tolerations": [TAINT],
        "terminationGracePeriodSeconds": dice.choice([0, 5]),
        "affinity": dice.choice([near(rule()), away_from(rule()), away_from(rule()), preferred]),
        "topologySpreadConstraints": spread(name, dice.choice([HOST, ZONE]), **variant),
    }
    chosen = dict(dice.sample(list(options.items()), dice.randint(1, 3)))
    cpu, priority = dice.choice(["100m", "500m", "1000m", "1900m"]), dice.choice(list(PRIORITIES))
    return deployment(name, dice.randint(1, 5), cpu, priorityClassName=priority, **chosen)


def _action(dice, names):
    target, workload = {"node": dice.choice(names)}, f"Deployment/{dice.choice(APPS)}"
    label = dice.choice([{"disk": "ssd"}, {"disk": None}, {ZONE: "b"}, {ZONE: None}])
    return dice.choice(
        [
            *({action: target} for action in ("fail", "recover", "remove", "drain", "uncordon")),
            {"taint": target | TAINT},
            {"untaint": target | {"key": TAINT["key"]}},
            {"label": target | {"labels": label}},
            {"apply": [_node(dice, f"new-{dice.randrange(10**6)}")]},
            {"restart": {"workload": workload}},
            *({"scale": {"workload": workload, "replicas": dice.randint(0, 8)}} for _ in range(4)),
        ]
    )


def random_objects(seed):
    dice = random.Random(seed)
    names = [f"n{number}" for number in range(dice.randint(3, 7))]
    times = sorted(dice.sample(range(1, 500), 14))
    return [
        *(priority_class(name, value) for name, value in PRIORITIES.items()),
        *(_node(dice, name) for name in names),
        *(_deployment(dice, name) for name in APPS),
        budget(dice.choice(APPS), 1),
        steps(*({"at": time, **_action(dice, names)} for time in times)),
    ]
