"""What must hold of any fleet, whatever is done to it."""

import json
import os
import pickle
import random

import pytest

import scheduler_core as sc
from playground.runs.frames import Projector
from scheduler_core.analysis.fleet_story import story_of
from scheduler_core.analysis.replay import start
from scheduler_core.cluster.events import Reason
from tests.fleet.builders import app, flagship, groups, ship, text
from tests.simulation.builders import at, workload

SHIPS, APPS = ("a", "b", "c"), ("v", "w", "x", "y", "z")


def _app(luck, name):
    scaling = luck.choice([None, None, {"maxReplicas": 8}])
    size = luck.randint(0, 6), luck.choice(["500m", "1", "3"])
    return app(name, *size, priority=luck.randint(0, 2), autoscaling=scaling)


def _ship(luck, name):
    return ship(
        name, luck.choice(["a", "abc", "abc"]), group=luck.choice([None, None, {"maxSize": 4}])
    )


def _action(luck):
    name, place = luck.choice(APPS), luck.choice(SHIPS)
    target = luck.choice([{"ship": place}, {"ship": place, "zone": "zone-a"}, {"zone": "zone-b"}])
    verb = luck.choice(["fail", "fail", "recover", "recover", "drain", "uncordon", "remove"])
    return luck.choice(
        [
            *[{verb: target}] * 5,
            *[{"move": {"app": name, "to": luck.choice([place, None])}}] * 4,
            {"evict": {"app": name}},
            {"squeeze": luck.choice([{}, {"ship": place}])},
            {"scale": {"workload": f"App/{name}", "replicas": luck.randint(0, 8)}},
            {"restart": {"workload": f"App/{name}"}},
            {"usage": {"workload": f"App/{name}", "totalCpu": str(luck.randint(1, 9))}},
            {"delete": luck.choice([f"App/{name}", f"Ship/{place}"])},
            {"apply": [luck.choice([_app(luck, name), _ship(luck, place)])]},
            {"addNodes": {"ship": place}},
        ]
    )


def _fleet(seed):
    luck = random.Random(seed)
    settings = flagship(
        squeeze={"mode": luck.choice(["Manual", "Automatic"]), "evict": luck.random() < 0.7},
        shipTemplate=luck.choice([None, {"maxShips": 1, "nodeGroups": groups()}]),
        dnsTtl=luck.choice([0, 60]),
    )
    objects = [*(_ship(luck, name) for name in SHIPS), *(_app(luck, name) for name in APPS)]
    steps = [at(luck.choice([0, 30, 32, 60, 100, 200, 500]), **_action(luck)) for _ in range(8)]
    return text(settings, *objects, *[workload("DaemonSet", "logs")] * (seed % 2), steps=steps)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FLEETS", 16))))
def test_any_fleet_comes_to_rest_with_one_copy_of_each_app(seed):
    run = start(sc.load(_fleet(seed)))
    run.advance()
    assert run.ending.why == "rest"
    wanted = {e.subject: e.desired for e in run.take_events() if e.reason is Reason.DESIRED}
    for each in run.fleet.apps.values():
        homes = [each.home] if each.home else []
        assert each.ships == homes
        assert [s for s in run.fleet.ships.values() if each in s.apps] == homes
        assert [plane for plane in run.planes if plane.workloads.get(each.workload)] == [
            home.plane for home in homes
        ]
        assert wanted[each.workload] == each.replicas
        if each.home:
            assert len(each.home.pods_of(each)) >= each.replicas
        if not each.home or each.home.is_down:  # then no Ship has room for it
            assert not run.operator.picker().pick(each).chosen


@pytest.mark.parametrize("seed", range(2))
def test_a_run_that_is_pickled_on_its_way_tells_the_same_story(seed):
    def frames(pickles):
        story = story_of(start(sc.load(_fleet(seed))))
        projector, told, due = Projector(story.run), [], 0
        while not story.is_over:
            told += map(projector.frame, story.next_beats())
            if pickles and len(told) > due:
                story, projector = pickle.loads(pickle.dumps((story, projector)))
                due += 10
        return json.dumps(told)

    assert frames(pickles=True) == frames(pickles=False)
