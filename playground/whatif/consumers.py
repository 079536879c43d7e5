"""The What-if view's WebSocket. It streams a report as HTML, and answers that report's buttons."""

import asyncio
import time
from functools import partial
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from playground.guard import clients, held
from playground.guard.errors import OverLimitError, WorkerDiedError
from playground.whatif import export, serving
from playground.whatif.display import Display, View
from playground.workers import pool
from playground.workers.pool import TaskKind
from playground.workers.sockets import CancelRequest, SocketRequest, StreamingConsumer, one_of
from scheduler_core import InputError
from scheduler_core.manifests.editing import patch_between
from scheduler_core.whatif import pipeline
from scheduler_core.whatif.acceptances import accepting
from scheduler_core.whatif.findings import Finding
from scheduler_core.whatif.jobs import Question
from scheduler_core.whatif.report import Report
from scheduler_core.whatif.selection import Topic
from scheduler_core.whatif.trial_text import with_trial_step
from scheduler_core.whatif.trials import Trial, TrialKind

Moment = Annotated[float, Field(ge=0, lt=1e10)] | None
_LEAST_PAUSE, _PAUSE_FOR_EACH_SECOND_OF_DRAWING = 0.3, 10


class ReportRequest(SocketRequest):
    type: Literal["check"]
    source: str | held.HeldText
    moment: Moment = None
    view: View = View()


class AboutReport(SocketRequest):
    report: int
    """The id of the request that made it."""


class ViewRequest(AboutReport):
    type: Literal["view"]
    view: View


class FixesRequest(AboutReport):
    """Fixes, for a finding that was past the report's own effort."""

    type: Literal["seek"]
    finding: NonNegativeInt


class PatchRequest(AboutReport):
    type: Literal["patch"]
    finding: NonNegativeInt
    fix: NonNegativeInt


class AcceptRequest(AboutReport):
    type: Literal["accept"]
    workloads: Annotated[list[str], Field(min_length=1, max_length=5000)]
    reason: Annotated[str, Field(max_length=500)]


class ExportRequest(AboutReport):
    type: Literal["export"]
    format: Literal["html", "json"]


class TrialRequest(SocketRequest):
    type: Literal["stage"]
    sources: Annotated[list[str], Field(min_length=1, max_length=2)]
    kind: TrialKind
    target: str
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)]
    moment: Moment = None


def _gone() -> InputError:
    return InputError.at(None, "that report is gone; try the failures again")


def _finding(report: Report, number: int) -> Finding:
    if number >= len(found := report.in_order_found):
        raise _gone()
    return found[number]


class WhatIfConsumer(StreamingConsumer):
    requests = one_of(
        ReportRequest
        | CancelRequest
        | ViewRequest
        | FixesRequest
        | PatchRequest
        | AcceptRequest
        | ExportRequest
        | TrialRequest
    )
    cancelled_type = "check"

    def __init__(self) -> None:
        super().__init__()
        self._latest: tuple[int, Question, Report] | None = None
        self._working: Report | None = None
        self._view = View()

    async def answer(self, request: ReportRequest | TrialRequest | AboutReport) -> None:
        if isinstance(request, ReportRequest):
            await self._check(request)
        elif isinstance(request, TrialRequest):
            await self._stage(request)
        elif self._latest and self._latest[0] == request.report:
            await self._about(request, *self._latest[1:])
        else:
            raise _gone()

    async def _check(self, request: ReportRequest) -> None:
        id, question = request.id, Question(held.text_of(request.source), None, request.moment)
        clients.current().hold(len(question.source))
        self._view, due, shown, missing = request.view, 0.0, 0, ""
        report = self._working = await serving.begin(question)
        self._latest = id, question, report
        try:
            async for stage, done in serving.fill(question, report, pool.STREAMED_TIME_LIMITS):
                await self.reply(id, "progress", stage=stage.name, done=done, of=len(stage.jobs))
                # The first failure often answers a question, with a No.
                news = bool(report.cells) + sum(map(report.has_answered, Topic))
                if (began := time.monotonic()) >= due or news > shown:
                    shown = news
                    await self._show(id, report)
                    taken = time.monotonic() - began
                    due = began + max(_LEAST_PAUSE, _PAUSE_FOR_EACH_SECOND_OF_DRAWING * taken)
        except OverLimitError as error:
            if report.is_judged:
                missing = "Stopped at the server's limit: fixes or headroom may be missing."
                report.add_note(
                    f"the verdict is whole, but fixes or headroom may be missing, as {error}"
                )
            if isinstance(error, WorkerDiedError) or not report.is_judged:
                await self._show(id, report)  # the rows that are there stay
                raise
        finally:
            self._working = None if self._working is report else self._working
        await self._show(id, report)
        await self.reply(id, "done", missing=missing)

    async def _show(self, id: int, report: Report) -> None:
        display = Display(report, self._view, is_live=True, is_working=self._working is report)
        context = display.context()  # here, as the report changes between two awaits
        parts = await asyncio.to_thread(
            lambda: {name: export.render(name, context) for name in ("answer", "chips", "details")}
        )
        namespaces = sorted({each.namespace for each in report.plan.standing})
        await self.reply(id, "report", parts=parts, namespaces=namespaces)

    async def _about(self, request: AboutReport, question: Question, report: Report) -> None:
        match request:
            case ViewRequest():
                self._view = request.view
                await self._show(request.id, report)
            case FixesRequest():
                stage = pipeline.fixing(question, report, [_finding(report, request.finding)])
                stage.take(await pool.submit(stage.jobs[0], kind=TaskKind.SLICE))
                await self._show(request.id, report)
            case PatchRequest():
                fixes = report.fixes.get(_finding(report, request.finding).key, [])
                if request.fix >= len(fixes):
                    raise _gone()
                source = fixes[request.fix].source
                patch = await asyncio.to_thread(patch_between, question.source, source)
                await self.reply(request.id, "patch", patch=patch._asdict())
            case AcceptRequest():
                work = partial(accepting, question.source, request.workloads, request.reason)
                patch = await pool.submit(work, kind=TaskKind.SLICE)
                await self.reply(request.id, "patch", patch=patch._asdict())
            case ExportRequest():
                write = export.as_html if request.format == "html" else export.as_json
                await self.reply(request.id, "file", text=await pool.submit(write, report))

    async def _stage(self, request: TrialRequest) -> None:
        trial = Trial(request.kind, request.target)
        work = partial(with_trial_step, request.sources, trial, request.seed, request.moment)
        sources, time = await pool.submit(work, kind=TaskKind.SLICE)
        await self.reply(request.id, "staged", sources=sources, time=time)
