"""The worker processes. All reading of users' text and all simulation happens in them."""

import asyncio
import atexit
import multiprocessing
import threading
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from typing import Any, ParamSpec, TypeVar

from django.conf import settings
from pebble import ProcessExpired, ProcessPool

from playground.runs.worker import prepare

P = ParamSpec("P")
T = TypeVar("T")


class OverLimitError(Exception):
    """The work needs more time or memory than the server allows."""


def too_slow() -> OverLimitError:
    return OverLimitError(
        f"this takes longer than the server's limit of {settings.RUN_SECONDS:g} s; "
        "the command line has no such limit"
    )


@contextmanager
def _limits_named() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise too_slow() from None
    except (MemoryError, ProcessExpired):
        raise OverLimitError(
            f"the worker died, most likely at the server's limit of {settings.WORKER_MEGABYTES} MB"
        ) from None


class Workers:
    """Work goes to the first of the least busy, which most likely has the text parsed already."""

    def __init__(self, count: int, megabytes: int) -> None:
        context: Any = multiprocessing.get_context("spawn")
        self._pools = [
            ProcessPool(1, initializer=prepare, initargs=(megabytes,), context=context)
            for _ in range(count)
        ]
        self._unfinished: list[list[Future[Any]]] = [[] for _ in self._pools]
        self._lock = threading.Lock()
        atexit.register(self.close)

    def submit(self, task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        with self._lock:
            self._unfinished = [
                [f for f in futures if not f.done()] for futures in self._unfinished
            ]
            index = min(range(len(self._pools)), key=lambda each: len(self._unfinished[each]))
            future: Future[T] = self._pools[index].schedule(
                task, args, kwargs, settings.RUN_SECONDS
            )
            self._unfinished[index].append(future)
        return future

    def warm_up(self) -> None:
        for pool in self._pools:
            pool.schedule(int)

    def close(self) -> None:
        for pool in self._pools:
            pool.stop()  # type: ignore[no-untyped-call]
        for pool in self._pools:
            pool.join()


@cache
def workers() -> Workers:
    return Workers(settings.WORKERS, settings.WORKER_MEGABYTES)


def wait_for(task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For views, each of which has a thread to itself."""
    with _limits_named():
        return workers().submit(task, *args, **kwargs).result()


async def call(task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    future = workers().submit(task, *args, **kwargs)
    try:
        with _limits_named():
            # Cancelling a task that has begun would kill its worker, and its caches with it.
            waiting = asyncio.wrap_future(future)
            waiting.add_done_callback(lambda done: done.cancelled() or done.exception())
            return await asyncio.shield(waiting)
    finally:
        if not future.done() and not future.running():
            future.cancel()


async def lifespan(
    scope: object,
    receive: Callable[[], Awaitable[Mapping[str, Any]]],
    send: Callable[[Mapping[str, Any]], Awaitable[None]],
) -> None:
    await receive()
    workers().warm_up()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await asyncio.to_thread(workers().close)
    workers.cache_clear()
    await send({"type": "lifespan.shutdown.complete"})
