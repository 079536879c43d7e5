"""A small trial borrows one copy of the run and gives it back. Nothing of it may stay behind."""

import random
from copy import copy
from dataclasses import dataclass, replace

import pytest

import scheduler_core as sc
from playground.editor.gallery import examples
from scheduler_core.cluster.copying import GrowingDict
from scheduler_core.cluster.label_index import LabelIndex, Scope
from scheduler_core.objects.selectors import LabelSelector
from scheduler_core.objects.steps import Step
from scheduler_core.simulation.checkpoints import Checkpoint
from scheduler_core.simulation.run import Run
from scheduler_core.whatif.baseline import Baseline
from scheduler_core.whatif.diagnoses import diagnose
from scheduler_core.whatif.workload_views import views_of
from tests.scheduler.builders import text_of
from tests.scheduler.random_scenarios import random_objects

TEXTS = {name: each.source for name, each in examples().items() if name != "large-fleet"}


def told(result):
    return result.events, result.cells, [(each.key, each.message) for each in diagnose(result)]


def pods_of(views):
    return [(each.ref, [pod.ref for pod in each.pods]) for each in views]


def assert_as_on_copies(text, seed):
    baseline = Baseline(sc.load(text), seed)
    small = [each for each in baseline.trials if each.is_small]
    large = [each for each in baseline.trials if not each.is_small]
    chance = random.Random(seed)
    trials = chance.choices(small, k=6)
    trials.insert(3, chance.choice(large))  # by then there is a copy for it to borrow
    for trial in trials:
        with baseline.trying(trial) as borrowed:
            assert told(borrowed) == told(baseline.play(trial))
            touched = {*borrowed.cells, *borrowed.stalls}
            everything = views_of(borrowed.run, borrowed.written)
            assert pods_of(borrowed.views) == pods_of(v for v in everything if v.ref in touched)


@pytest.mark.parametrize("name", TEXTS)
def test_an_example_gives_what_fresh_copies_give(name):
    assert_as_on_copies(TEXTS[name], 1)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_cluster_gives_what_fresh_copies_give(seed):
    assert_as_on_copies(text_of(*random_objects(seed)), seed)


class Box:
    def __init__(self, **fields):
        vars(self).update(fields)


def test_a_checkpoint_restores_order_and_what_two_objects_share():
    shared = {"a": [1], "b": [2]}
    root = Box(left=Box(items=shared), right=Box(items=shared), count=0)
    checkpoint = Checkpoint(root)
    for _ in range(2):
        root.count += 1
        root.extra = True
        root.right.items["a"] = [*root.right.items.pop("a"), 3]
        root.right.items["b"].clear()
        checkpoint.roll_back()
        assert list(root.left.items.items()) == [("a", [1]), ("b", [2])]
        assert (root.count, hasattr(root, "extra")) == (0, False)


@dataclass(slots=True)
class Link:
    count: int
    box: Box


def test_an_object_without_containers_acts_as_itself_and_is_restored():
    box = Box(items=[1])
    root = Link(0, box)
    checkpoint = Checkpoint(root)
    for _ in range(2):
        assert root == Link(0, box)
        root.box.items.append(2)  # it is only read
        checkpoint.roll_back()
        assert box.items == [1]
        other = copy(root)
        other.count = root.count = 5
        checkpoint.roll_back()
        assert (root.count, other.count, type(other)) == (0, 5, Link)


def test_what_only_grows_is_cut_back():
    index, known = LabelIndex(), GrowingDict(a=Box(items=[]))
    index.add("shop", {"app": "web"}, "web-1")
    root = Box(index=index, known=known)
    checkpoint = Checkpoint(root)
    for _ in range(2):
        root.index.add("shop", {"app": "web"}, "web-2")
        root.index.add("mail", {"app": "smtp"}, "smtp-1")
        root.known["b"] = None
        root.known["a"].items.append(1)
        checkpoint.roll_back()
        assert index.candidates(Scope(LabelSelector(), ("shop", "mail"))) == ["web-1"]
        assert (list(known), known["a"].items) == (["a"], [])


@pytest.mark.parametrize("seed", range(12))
def test_trials_in_a_row_give_the_events_of_plain_runs(seed):
    """Copies share what they have worked out, so only a run from the start is independent."""
    baseline = Baseline(sc.load(text_of(*random_objects(seed))), seed)
    for trial in random.Random(seed).choices(baseline.trials, k=8):
        plain = Run(replace(baseline.scenario, steps=(Step(baseline.at, trial.action),)), seed)
        plain.advance()
        with baseline.trying(trial) as result:
            assert baseline.events + result.events == plain.take_events()
