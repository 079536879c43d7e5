"""The What-if view's WebSocket: it streams a report, and stages its trials for watching."""

import asyncio
from functools import partial
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, TypeAdapter

from playground.guard import clients
from playground.runs import pool
from playground.runs.answering import AnsweringConsumer, Request, Work
from playground.whatif import messages, serving
from scheduler_core import InputError
from scheduler_core.analysis.whatif import inquiry
from scheduler_core.analysis.whatif.findings import Finding
from scheduler_core.analysis.whatif.jobs import Question
from scheduler_core.analysis.whatif.report import Report
from scheduler_core.analysis.whatif.staging import staged
from scheduler_core.analysis.whatif.trials import Kind, Trial

Moment = Annotated[float, Field(ge=0, lt=1e10)] | None
_MOST_FINDINGS = 200


class Check(Request):
    type: Literal["check"]
    source: str
    moment: Moment = None


class Cancel(Request):
    type: Literal["cancel"]


class Seek(Request):
    """Fixes, for a finding that was past the report's own effort."""

    type: Literal["seek"]
    finding: NonNegativeInt


class Stage(Request):
    type: Literal["stage"]
    sources: Annotated[list[str], Field(min_length=1, max_length=2)]
    kind: Kind
    target: str
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)]
    moment: Moment = None


class WhatIfConsumer(AnsweringConsumer):
    requests = TypeAdapter(Annotated[Check | Cancel | Seek | Stage, Field(discriminator="type")])
    cancelled_type = "check"

    def __init__(self) -> None:
        super().__init__()
        self._latest: tuple[Question, Report] | None = None

    def answer(self, request: Check | Seek | Stage) -> Work:
        match request:
            case Check():
                return self._check(request)
            case Seek():
                return self._seek(request)
            case Stage():
                return self._stage(request)

    async def _check(self, request: Check) -> None:
        id, question, rows = request.id, Question(request.source, None, request.moment), 0
        clients.current().hold(len(request.source))
        report = await serving.begin(question)
        self._latest = question, report
        await self.reply(id, "plan", **messages.plan(report))
        async for stage, done in serving.fill(question, report):
            await self.reply(id, "progress", stage=stage.name, done=done, of=len(stage.jobs))
            if len(report.cells) > rows:
                await self.reply(id, "rows", **messages.rows(report, rows))
                rows = len(report.cells)
            if stage.name == "fixes" and done:
                await self._send_finding(id, next(reversed(report.fixes)))
            elif stage.name == "headroom":
                await self.reply(id, "headroom", **report.headroom_dict())
            elif stage.name != "matrix" and not done:
                await self._send_findings(id, question, report)
                if stage.name == "fixes":
                    await self.reply(id, "luck", **messages.odds(report))
        await self.reply(id, "done")

    async def _send_findings(self, id: int, question: Question, report: Report) -> None:
        findings = report.findings
        shown = [messages.finding(report, question.source, f) for f in findings[:_MOST_FINDINGS]]
        await self.reply(id, "findings", findings=shown, total=len(findings))

    async def _send_finding(self, id: int, key: object) -> None:
        assert self._latest
        question, report = self._latest
        index, found = next(each for each in enumerate(report.findings) if each[1].key == key)
        fields = await asyncio.to_thread(messages.finding, report, question.source, found)
        await self.reply(id, "finding", index=index, finding=fields)

    async def _seek(self, request: Seek) -> None:
        wanted: list[Finding] = (
            self._latest[1].findings[request.finding :][:1] if self._latest else []
        )
        if not (self._latest and wanted):
            raise InputError.at(None, "that finding is gone; try the failures again")
        stage = inquiry.fixing(*self._latest, wanted)
        stage.take(await pool.sliced(stage.jobs[0]))
        await self._send_finding(request.id, wanted[0].key)

    async def _stage(self, request: Stage) -> None:
        trial = Trial(request.kind, request.target)
        work = partial(staged, request.sources, trial, request.seed, request.moment)
        sources, time = await pool.sliced(work)
        await self.reply(request.id, "staged", sources=sources, time=time)
