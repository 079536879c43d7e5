"""Finds the time from which an edited text plays differently, so that its run can resume there."""

import hashlib
import math
from functools import lru_cache
from typing import NamedTuple

from scheduler_core.manifests.scenario import Scenario
from scheduler_core.objects.steps import AddNodes, Apply

_BEAR_ON_THE_START = (Apply, AddNodes)
"""The loader assumes default nodes and other objects by what these steps bring."""


class StepDigest(NamedTuple):
    at: float
    digest: bytes
    bears_on_the_start: bool


class RunDigest(NamedTuple):
    """Of all that a run depends on."""

    start: bytes
    steps: tuple[StepDigest, ...]


def _digest(*parts: object) -> bytes:
    return hashlib.sha256(repr(parts).encode()).digest()


@lru_cache(maxsize=1)  # a new step leaves them as they were
def _digest_of_documents(texts: tuple[str, ...]) -> bytes:
    digest = hashlib.sha256()
    for index, each in enumerate(texts):
        if text := each.rstrip("\n"):
            digest.update(f"{index} {len(text)} {text}".encode())
    return digest.digest()


def digest_of(scenario: Scenario) -> RunDigest:
    origin = scenario.settings_origin
    own = origin.document if origin and not origin.path else None
    texts = ["" if index == own else each.text for index, each in enumerate(scenario.documents)]
    while texts and not texts[-1]:  # the first step adds the Scenario at the end
        texts.pop()
    others = _digest_of_documents(tuple(texts))
    steps = (
        StepDigest(each.at, _digest(each), isinstance(each.action, _BEAR_ON_THE_START))
        for each in scenario.steps
    )
    groups_at = own if scenario.settings.node_groups else None
    return RunDigest(_digest(others, scenario.settings, groups_at), tuple(steps))


def first_change(earlier: RunDigest, later: RunDigest) -> float:
    """Before this time, both runs are the same and neither has ended for lack of steps."""
    if earlier == later:
        return math.inf
    pairs = enumerate(zip(earlier.steps, later.steps, strict=False))
    same = next((n for n, (old, new) in pairs if old != new), len(earlier.steps))
    old, new = earlier.steps[same:], later.steps[same:]
    structural = [
        [each.digest for each in steps if each.bears_on_the_start] for steps in (old, new)
    ]
    if earlier.start != later.start or not new or structural[0] != structural[1]:
        return 0
    return min(each.at for each in (*old[:1], new[0]))
