"""Corners of the controllers, against what a real control plane did in them."""

from pathlib import Path

import pytest

from tests.conformance import test_timelines as conformance

TIMELINES = sorted((Path(__file__).parent / "timelines").glob("*.yaml"))


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("path", TIMELINES, ids=lambda path: path.stem)
def test_each_checkpoint_has_the_real_clusters_facts(path, seed):
    conformance.test_each_checkpoint_has_the_real_clusters_facts(path, seed)


def test_no_timeline_is_missing():
    assert len(TIMELINES) >= 15
