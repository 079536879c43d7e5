"""A lane: some worker processes, and a queue in which the addresses take turns."""

import multiprocessing
import sys
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.conf import settings
from pebble import ProcessPool

from playground.guard.errors import TooMuchError
from playground.runs import worker

_SWOLLEN = 120 * 2**20
_SWOLLEN_SECONDS = 20
"""A worker that holds so much is replaced once it has been idle for so long."""
_GRACE_SECONDS = 2
"""Stopping a task costs its worker, so one that nobody waits for has so long to finish."""


@dataclass(eq=False)
class Task:
    call: Callable[[], Any]
    client: str
    is_long: bool = False
    """It may take the whole time limit."""
    future: Future[Any] = field(default_factory=Future)
    running: Future[Any] | None = None

    def abandon(self) -> None:
        if not self.future.cancel() and not self.future.done():
            _later(_GRACE_SECONDS, lambda: self.running and self.running.cancel())


@dataclass(eq=False)
class _Worker:
    pool: ProcessPool
    task: Task | None = None
    tasks_done: int = 0


def _context() -> Any:
    """Workers are copies of one process that has the engine imported, so they start at once."""
    if sys.platform == "win32":
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*worker.TASKS])
    return context


def warm_up() -> None:
    """Lets that process do its imports while the server does its own."""
    if _context().get_start_method() == "forkserver":
        from multiprocessing import forkserver

        forkserver.ensure_running()


def _later(seconds: float, action: Callable[[], object]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()


def _stop(pools: list[ProcessPool]) -> None:
    for pool in pools:
        pool.stop()  # type: ignore[no-untyped-call]
    for pool in pools:
        pool.join()


class Lane:
    """Long tasks leave one worker to the others, if there is more than one."""

    def __init__(self, *, is_quick: bool) -> None:
        self._is_quick = is_quick
        self._workers = [_Worker(self._new_pool()) for _ in range(settings.WORKERS)]
        self._queues: dict[str, deque[Task]] = {}
        self._lock = threading.RLock()
        self._is_closed = False

    def _new_pool(self) -> ProcessPool:
        arguments = settings.WORKER_MEGABYTES, settings.CEILINGS, self._is_quick
        pool = ProcessPool(1, initializer=worker.prepare, initargs=arguments, context=_context())
        pool.schedule(int)  # starts the process
        return pool

    def submit(self, task: Task) -> Task:
        with self._lock:
            waiting = deque(t for t in self._queues.get(task.client, ()) if not t.future.done())
            if not self._is_quick and len(waiting) >= settings.WAITING_RUNS:
                limit = f"{settings.WAITING_RUNS} heavy runs waiting"
                raise TooMuchError(f"your address has reached the limit of {limit}")
            waiting.append(task)
            self._queues[task.client] = waiting
            self._dispatch()
        return task

    def _next_task(self) -> Task | None:
        long = sum(bool(each.task and each.task.is_long) for each in self._workers)
        has_room = long < max(len(self._workers) - 1, 1)
        for client, queue in list(self._queues.items()):
            if task := next((each for each in queue if has_room or not each.is_long), None):
                queue.remove(task)
                del self._queues[client]
                if queue:
                    self._queues[client] = queue  # at the back
                return task
        return None

    def _dispatch(self) -> None:
        """The first idle worker gets the task, as it most likely has the text parsed already."""
        for each in () if self._is_closed else self._workers:
            while not each.task and (task := self._next_task()):
                if task.future.set_running_or_notify_cancel():
                    each.task = task
                    task.running = each.pool.schedule(
                        worker.perform, [task.call], timeout=settings.RUN_SECONDS
                    )
                    task.running.add_done_callback(partial(self._finish, each, task))

    def _finish(self, each: _Worker, task: Task, running: Future[Any]) -> None:
        try:
            outcome, resident = running.result()
            is_swollen = resident > _SWOLLEN
        except (Exception, CancelledError) as error:
            outcome, is_swollen = error, True  # its pool still holds the task's text
        with self._lock:
            each.task = task.running = None
            each.tasks_done += 1
            if is_swollen:
                _later(_SWOLLEN_SECONDS, partial(self._renew, each, each.tasks_done))
            self._dispatch()
        if isinstance(outcome, BaseException):
            task.future.set_exception(outcome)
        else:
            task.future.set_result(outcome)

    def _renew(self, each: _Worker, tasks_done: int) -> None:
        with self._lock:
            if self._is_closed or each.task or each.tasks_done != tasks_done:
                return
            old, each.pool = each.pool, self._new_pool()
        _stop([old])

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        _stop([each.pool for each in self._workers])
