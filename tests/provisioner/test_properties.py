"""What holds for any scenario with pools, managed groups and load, tried on seeded random ones."""

from collections import Counter
from random import Random

import pytest

import scheduler_core as sc
from scheduler_core.analysis.story import Story
from scheduler_core.cluster.events import NodeEvent, Reason
from scheduler_core.simulation.run import Run
from tests.simulation import builders as make
from tests.simulation.builders import HOST, at

NAMES = ("web", "api", "jobs")
CPU_LIMIT = 40


def _pod(luck, name):
    rules = [
        {},
        {},
        make.spread(app=name),
        make.spread(app=name, nodeTaintsPolicy="Honor"),
        make.spread(HOST, name, luck.choice(["DoNotSchedule", "ScheduleAnyway"])),
        make.anti_affinity(name),
        make.preferring("b"),
        {"zone": "a"},
    ]
    room = {"cpu": luck.choice(["100m", "500m", "1", "1700m"]), "memory": "256Mi"}
    return room | luck.choice(rules) | luck.choice([{}, {"limits": {"memory": "1Gi"}}])


def _step(luck, time):
    name, zone = luck.choice(NAMES), {"zone": f"zone-{luck.choice('abc')}"}
    workload = f"Deployment/{name}"
    on_nodes = ("fail", "recover", "remove", "drain", "interrupt", "upgrade")
    return luck.choice(
        [
            at(time, **{luck.choice(on_nodes): zone}),
            make.scale(time, luck.randrange(8), workload),
            make.restart(time, workload),
            make.usage(time, workload, totalCpu=luck.randrange(6), memory="300Mi"),
            make.usage(time, workload, totalMemory=f"{luck.randrange(1, 5)}Gi"),
        ]
    )


def mix(seed):
    luck = Random(seed)
    objects = [make.deployment(each, luck.randrange(1, 7), pod=_pod(luck, each)) for each in NAMES]
    extras = [
        make.daemon_set(pod={"cpu": "200m"}),
        make.budget(maxUnavailable=1),
        make.hpa(60, 2, 8),
        make.vpa(),
        make.stateful_set(replicas=2, pod={"cpu": "500m"}, volumeClaimTemplates=make.claims()),
        make.cron_job("*/5 * * * *"),
    ]
    objects += [each for each in extras if luck.random() < 0.4]
    group = {"name": "w", "instanceType": "m5.large", "minSize": 1, "maxSize": 12}
    groups = [group] if luck.random() < 0.4 else []
    if not groups or luck.random() < 0.3:
        pool = make.node_pool(
            types=luck.choice([None, "m5.large m5.xlarge", "m5.large"]),
            bought=luck.choice([None, "on-demand"]),
            limits={"cpu": CPU_LIMIT},
            disruption=luck.choice([{}, {"budgets": []}, {"consolidateAfter": "1m"}]),
        )
        objects.append(pool)
    steps = [_step(luck, luck.randrange(5, 900, 5)) for _ in range(luck.randrange(5))]
    return make.source(*objects, steps=steps, nodeGroups=groups, seed=seed)


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_ends_within_its_limits_and_its_events_tell_the_final_nodes(seed):
    run = Run(sc.load(mix(seed)))
    run.advance()
    assert "the cluster keeps changing" not in run.ending.message
    views = {}
    for event in run.take_events():
        if isinstance(event, NodeEvent):
            views[event.node.name] = event.node
            if event.reason is Reason.NODE_REMOVED:
                del views[event.node.name]
        if event.reason is Reason.NODE_LAUNCHED and "upgrade" not in mix(seed):
            cpus = Counter()
            for view in (each for each in views.values() if not each.leaving):
                cpus[view.machine.pool] += int(view.labels["karpenter.k8s.aws/instance-cpu"])
            assert cpus["default"] <= CPU_LIMIT
            assert cpus[None] <= 12 * 2
    assert views == {node.name: node.view() for node in run.plane.capacity.cloud.all_nodes()}
    if run.ending.why == "rest":
        for pod in run.cluster.pods.values():
            if pod.node is None and not pod.is_routine:
                assert "can launch" not in run.plane.capacity.outlook(pod).summary


@pytest.mark.parametrize("seed", range(100, 112))
def test_a_run_that_is_explained_and_resumed_equals_the_straight_one(seed):
    scenario, luck = sc.load(mix(seed)), Random(seed)
    straight, run, events = Run(scenario), Run(scenario), []
    straight.advance()
    run.plane.scheduler.explained = range(10**9)
    while not run.ending:
        run.advance(luck.randrange(1, len(straight.cluster.log) // 4))
        events += run.take_events()
        run = Run.resume(run.snapshot())
    assert events == straight.take_events()


@pytest.mark.parametrize("seed", range(200, 212))
def test_every_beat_has_a_sentence(seed):
    story = Story(Run(sc.load(mix(seed))))
    while not story.is_over:
        assert all(beat.sentence.headline.endswith(".") for beat in story.next_beats())
