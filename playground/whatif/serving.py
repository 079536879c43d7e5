"""Runs a report's jobs in the server's workers."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from itertools import islice
from typing import Any

from django.conf import settings

from playground.workers import pool
from playground.workers.pool import TaskKind
from scheduler_core.whatif import jobs, pipeline
from scheduler_core.whatif.report import Report


async def begin(question: jobs.Question) -> Report:
    """Each worker must settle the cluster before its first job, so a large one goes to all."""
    if len(question.source) > pool.SLOW_TO_LOAD:
        return Report(await pool.submit_to_each(jobs.plan, question))
    return Report(await pool.submit(jobs.plan, question, kind=TaskKind.SLICE))


async def fill(
    question: jobs.Question, report: Report, limits: int = 1
) -> AsyncIterator[tuple[pipeline.Stage, int]]:
    """Yields before each stage and after each job. Raises OverLimitError when time is up.

    The stages that decide the verdict may take so many of the server's time `limits`.
    """
    began = time.monotonic()
    for stage in pipeline.stages(question, report):
        allowed = 1 if report.is_judged else limits
        waiting, running = iter(stage.jobs), deque[asyncio.Task[Any]]()
        try:
            for done in range(len(stage.jobs) + 1):
                # Enough to keep the slow workers busy while the caller draws, and no more.
                for job in islice(waiting, 2 * settings.WORKERS - len(running)):
                    running.append(asyncio.create_task(pool.submit(job, kind=TaskKind.SLICE)))
                await asyncio.sleep(0)  # lets them reach the pool
                yield stage, done
                if running:
                    stage.take(await running.popleft())
                    if time.monotonic() > began + settings.RUN_SECONDS * allowed:
                        raise pool.too_slow(allowed)
        finally:
            for task in running:
                task.cancel()
