"""The answers to the fleet's lesson, besides its solution."""

import pytest

from playground.workshops.lessons.course import course
from playground.workshops.lessons.judging import FAIR_PLAY, judge
from playground.workshops.lessons.patching import patched

LESSON = course()["fleet"]
PAY, SEARCH, _ = (goal.title for goal in LESSON.spec.goals)


def change(kind, name, **spec):
    return {"kind": kind, "metadata": {"name": name}, "spec": spec}


def policy(**fields):
    return change("FlagShip", "flagship", squeeze={"mode": "Automatic", **fields})


RANKED = change("App", "search", priority=500)


@pytest.mark.parametrize(
    ("patches", "missed"),
    [
        ([policy(evict=False)], None),
        ([policy()], SEARCH),
        ([RANKED], PAY),
        ([RANKED, policy(after="5m")], PAY),
        ([change("App", "reports", ship="osaka")], FAIR_PLAY),
        ([change("App", "reports", replicas=2)], FAIR_PLAY),
        ([change("App", "pay", replicas=6)], FAIR_PLAY),
        ([policy(), change("App", "search", shipSelector=None)], FAIR_PLAY),
        ([change("Ship", "tokyo", nodeGroups=[{"nodesPerZone": 2}])], FAIR_PLAY),
    ],
)
def test_an_answer_misses_the_goal_that_it_should(patches, missed):
    goals = judge(LESSON, patched(LESSON.source, tuple(patches))).goals
    assert [each.title for each in goals if each.message] == [missed] * bool(missed)
