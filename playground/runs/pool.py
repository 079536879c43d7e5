"""The worker processes. All reading of users' text and all simulation happens in them.

A few lines can declare a huge cluster, so nobody can tell a task's weight beforehand. Each is
tried in the quick lane, which gives up on it within a second, and then in the slow lane, whose
processes yield the processor. So heavy work never keeps light work waiting for long.
"""

import asyncio
import atexit
import gc
import threading
import time
from collections import deque
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Hashable,
    Iterable,
    Iterator,
    Mapping,
)
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.conf import settings
from pebble import ProcessExpired

from playground.guard import clients
from playground.guard.errors import OverLimitError
from playground.runs.lanes import Lane, Task
from playground.runs.worker import NotQuickError

__all__ = ["OverLimitError"]

P = ParamSpec("P")
T = TypeVar("T")

_QUICK_BYTES, _LONG_TEXT = 300_000, 10_000_000
_SHARED_SECONDS, _SHARED_RESULTS = 10, 32


class _Lanes(NamedTuple):
    quick: Lane
    slow: Lane


_lanes: list[_Lanes] = []
_starting = threading.Lock()
_shared: dict[Hashable, tuple[float, Future[Any]]] = {}


def lanes() -> _Lanes:
    with _starting:
        if not _lanes:
            _lanes.append(_Lanes(Lane(is_quick=True), Lane(is_quick=False)))
        return _lanes[0]


@atexit.register
def close() -> None:
    _shared.clear()
    for lane in _lanes.pop() if _lanes else ():
        lane.close()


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
    except CancelledError:
        raise OverLimitError("the work was stopped, as nobody was waiting for it") from None


def _size(value: object, kinds: tuple[type[Any], ...] = (str, bytes)) -> int:
    if isinstance(value, partial):
        return _size((*value.args, *value.keywords.values()), kinds)
    if isinstance(value, list | tuple):
        return sum(_size(each, kinds) for each in value)
    return len(value) if isinstance(value, kinds) else 0


def _submit(lane: Lane, call: Callable[[], T], *, is_long: bool = False) -> Future[T]:
    """The work ends with the visit that asked for it."""
    visit = clients.current()
    task = lane.submit(Task(call, visit.client.address, is_long))
    visit.at_end.add(task.abandon)
    task.future.add_done_callback(lambda _: visit.at_end.discard(task.abandon))
    if visit.is_over:
        task.abandon()
    return task.future


def _submit_slice(call: Callable[[], T]) -> Future[T]:
    return _submit(lanes().slow, call, is_long=_size(call, (str,)) > _LONG_TEXT)


async def _awaited(future: Future[T], *, is_own: bool = True) -> T:
    waiting = asyncio.wrap_future(future)
    waiting.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        with _limits_named():
            return await asyncio.shield(waiting)
    finally:
        if is_own:
            future.cancel()  # only if it has not begun: a worker's caches die with its task


def wait_for(task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For views, each of which has a thread to itself."""
    work = partial(task, *args, **kwargs)
    with _limits_named():
        if _size(work) <= _QUICK_BYTES:
            with suppress(NotQuickError):
                return _submit(lanes().quick, work).result()
        return _submit(lanes().slow, work, is_long=True).result()


async def call(task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    work = partial(task, *args, **kwargs)
    if _size(work) <= _QUICK_BYTES:
        with suppress(NotQuickError):
            return await _awaited(_submit(lanes().quick, work))
    return await _awaited(_submit(lanes().slow, work, is_long=True))


async def shared(task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For a slice that a whole room asks for at once. The result must not be changed."""
    work, now = partial(task, *args, **kwargs), time.monotonic()
    if _size(work) <= _QUICK_BYTES:
        key = task, args, *kwargs.items()
        for old, (time_asked, future) in list(_shared.items()):
            has_failed = future.done() and isinstance(future.exception(), ProcessExpired)
            if has_failed or time_asked < now - _SHARED_SECONDS or len(_shared) > _SHARED_RESULTS:
                del _shared[old]
        if key not in _shared:
            first = Task(work, clients.current().client.address)
            _shared[key] = now, lanes().quick.submit(first).future
        with suppress(NotQuickError):
            result: T = await _awaited(_shared[key][1], is_own=False)
            return result
    return await sliced(work)


async def sliced(work: Callable[[], T]) -> T:
    """For a part of some heavy work, which takes a few seconds at most."""
    return await _awaited(_submit_slice(work))


async def in_order(slices: Iterable[Callable[[], T]]) -> AsyncIterator[T]:
    """Keeps all the slow workers busy, and no more of the queue than that."""
    futures = deque[Future[T]]()
    try:
        for work in slices:
            futures.append(_submit_slice(work))
            if len(futures) > settings.WORKERS:
                yield await _awaited(futures.popleft())
        while futures:
            yield await _awaited(futures.popleft())
    finally:
        for future in futures:
            future.cancel()


async def lifespan(
    scope: object,
    receive: Callable[[], Awaitable[Mapping[str, Any]]],
    send: Callable[[Mapping[str, Any]], Awaitable[None]],
) -> None:
    await receive()
    lanes()
    gc.freeze()  # what is loaded by now stays, and would only slow each collection
    await send({"type": "lifespan.startup.complete"})
    await receive()
    await asyncio.to_thread(close)
    await send({"type": "lifespan.shutdown.complete"})
