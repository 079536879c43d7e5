"""Run with `make test-replicas`. Nothing is skipped: without the servers, these tests fail."""

import time
from contextlib import ExitStack

import pytest

from tests.replicas.site import Site


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    """No test disturbs it. It has a room that is left alone while the other tests run."""
    with ExitStack() as stack:
        site = Site(stack, tmp_path_factory.mktemp("site"))
        site.idle_room = stack.enter_context(site.room())
        site.idle_room.move()
        site.idle_since = time.monotonic()
        yield site


@pytest.fixture
def room(site):
    with site.room() as room:
        yield room
