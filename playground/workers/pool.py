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
from collections.abc import Awaitable, Callable, Hashable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple, ParamSpec, TypeVar, TypeVarTuple

from asgiref.sync import async_to_sync
from django.conf import settings

from playground.guard import clients
from playground.guard.errors import OverLimitError, WorkerDiedError
from playground.workers.child import ChildDiedError
from playground.workers.lanes import Lane, Task
from playground.workers.process import NotQuickError

P = ParamSpec("P")
T = TypeVar("T")
Ts = TypeVarTuple("Ts")

STREAMED_TIME_LIMITS = 10
"""For work in slices. Somebody watches it come, and each slice takes its turn among the others."""
SLOW_TO_LOAD = 1_000_000
"""Characters."""
_QUICK_BYTES, _LONG_TEXT = 300_000, 10_000_000
_SHARED_SECONDS, _SHARED_RESULTS = 10, 32


class TaskKind(Enum):
    WHOLE = auto()
    """Of unknown weight. It may take the whole time limit."""
    SLICE = auto()
    """A few seconds of some heavy work. It skips the quick lane."""
    SHARED_SLICE = auto()
    """A slice that a whole room asks for at once. All get one result, which none may change."""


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


def too_slow(limits: int = 1) -> OverLimitError:
    return OverLimitError(
        f"this takes longer than the server's limit of {settings.RUN_SECONDS * limits:g} s; "
        "the command line has no such limit"
    )


def _size(value: object, kinds: tuple[type[Any], ...] = (str, bytes)) -> int:
    if isinstance(value, partial):
        return _size((*value.args, *value.keywords.values()), kinds)
    if isinstance(value, list | tuple):
        return sum(_size(each, kinds) for each in value)
    return len(value) if isinstance(value, kinds) else 0


def _queued(lane: Lane, call: Callable[[], T], *, is_long: bool = False) -> Future[T]:
    """The work ends with the visit that asked for it."""
    visit = clients.current()
    task = lane.submit(Task(call, visit, is_long))
    visit.at_end.add(task.abandon)
    task.future.add_done_callback(lambda _: visit.at_end.discard(task.abandon))
    if visit.is_over:
        task.abandon()
    return task.future


def _queued_once(key: Hashable, call: Callable[[], T]) -> Future[T]:
    now = time.monotonic()
    for old, (time_asked, future) in list(_shared.items()):
        has_failed = future.done() and isinstance(future.exception(), ChildDiedError)
        if has_failed or time_asked < now - _SHARED_SECONDS or len(_shared) > _SHARED_RESULTS:
            del _shared[old]
    if key not in _shared:
        _shared[key] = now, lanes().quick.submit(Task(call, clients.current())).future
    return _shared[key][1]


async def _result(future: Future[T], *, is_shared: bool = False) -> T:
    waiting = asyncio.wrap_future(future)
    waiting.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        return await asyncio.shield(waiting)
    except TimeoutError:
        raise too_slow() from None
    except MemoryError:
        raise OverLimitError(
            f"the worker ran out of memory; the server's limit is {settings.WORKER_MEGABYTES} MB"
        ) from None
    except ChildDiedError:
        raise WorkerDiedError from None
    finally:
        if not is_shared:
            future.cancel()  # only if it has not begun: a worker's caches die with its task


async def submit(task: Callable[[*Ts], T], *args: *Ts, kind: TaskKind = TaskKind.WHOLE) -> T:
    """Calls the task in a worker. Raises what the task raises, or OverLimitError."""
    call, is_shared = partial(task, *args), kind is TaskKind.SHARED_SLICE
    if kind is not TaskKind.SLICE and _size(call) <= _QUICK_BYTES:
        future = _queued_once((task, args), call) if is_shared else _queued(lanes().quick, call)
        with suppress(NotQuickError):
            return await _result(future, is_shared=is_shared)
    is_long = kind is TaskKind.WHOLE or _size(call, (str,)) > _LONG_TEXT
    return await _result(_queued(lanes().slow, call, is_long=is_long))


async def submit_to_each(task: Callable[[*Ts], T], *args: *Ts) -> T:
    """For a task that leaves its worker ready for later ones. Each idle slow worker gets it.

    The first to finish gives the result. The others go on, if they have begun.
    """
    calls = (submit(task, *args, kind=TaskKind.SLICE) for _ in range(settings.WORKERS))
    work = list(map(asyncio.create_task, calls))
    try:
        return await next(asyncio.as_completed(work))
    finally:
        for each in work:
            each.cancel()
        await asyncio.gather(*work, return_exceptions=True)


def wait_for(task: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`submit`, for a view: each view has a thread to itself."""
    result: T = async_to_sync(submit)(partial(task, *args, **kwargs))
    return result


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
