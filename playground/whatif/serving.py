"""Runs a report's jobs in the server's workers."""

import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from functools import partial
from typing import Any

from django.conf import settings

from playground.runs import pool
from scheduler_core.analysis.whatif import inquiry, jobs
from scheduler_core.analysis.whatif.report import Report


async def begin(question: jobs.Question) -> Report:
    return Report(await pool.sliced(partial(jobs.plan, question)))


async def fill(question: jobs.Question, report: Report) -> AsyncIterator[tuple[inquiry.Stage, int]]:
    """Yields before each stage and after each job. Raises OverLimitError when time is up."""
    deadline = time.monotonic() + settings.RUN_SECONDS
    for stage in inquiry.stages(question, report):
        yield stage, (done := 0)
        results: Any = pool.in_order(stage.jobs)
        async with aclosing(results):
            async for result in results:
                if time.monotonic() > deadline:
                    raise pool.too_slow()
                stage.take(result)
                yield stage, (done := done + 1)
