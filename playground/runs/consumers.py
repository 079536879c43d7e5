"""The page's WebSocket: it streams one run at a time, and answers questions about that run."""

import asyncio
import json
import logging
import time
from collections.abc import Coroutine
from typing import Annotated, Any, Literal

from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.template.loader import render_to_string
from pydantic import (
    BaseModel,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    TypeAdapter,
    ValidationError,
)

from playground.runs import pool, tasks
from playground.runs.why import why_context
from scheduler_core import InputError
from scheduler_core.manifests.problems import Problem

_SNAPSHOTS_KEPT = 6
_POLICY_VIOLATION = 1008

logger = logging.getLogger(__name__)


class Play(BaseModel):
    type: Literal["run"]
    id: int
    source: str


class Cancel(BaseModel):
    type: Literal["cancel"]
    id: int


class Why(BaseModel):
    type: Literal["why"]
    id: int
    event: NonNegativeInt


class Command(BaseModel):
    type: Literal["console"]
    id: int
    line: str
    event: NonNegativeInt
    time: NonNegativeFloat


_REQUESTS = TypeAdapter[Play | Cancel | Why | Command](
    Annotated[Play | Cancel | Why | Command, Field(discriminator="type")]
)


def _listed(problems: Any) -> list[dict[str, Any]]:
    return [problem.to_dict() for problem in problems]


class RunConsumer(AsyncWebsocketConsumer):
    """Every reply carries its request's id. A new request ends the last one of its type."""

    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[str, asyncio.Task[None]] = {}
        self._source = ""
        self._snapshots: list[tuple[int, bytes]] = []

    async def disconnect(self, code: int) -> None:
        for job in self._jobs.values():
            job.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            request = _REQUESTS.validate_json(text_data or "")
        except ValidationError:
            await self.close(_POLICY_VIOLATION)
            return
        if earlier := self._jobs.pop("run" if isinstance(request, Cancel) else request.type, None):
            earlier.cancel()
        match request:
            case Play():
                work = self._stream(request)
            case Why():
                work = self._explain(request)
            case Command():
                work = self._answer(request)
            case Cancel():
                return
        job = self._jobs[request.type] = asyncio.create_task(self._guarded(request.id, work))
        job.add_done_callback(lambda _: work.close())  # it may be cancelled before it starts

    async def _reply(self, id: int, type: str, **fields: Any) -> None:
        await self.send(json.dumps({"id": id, "type": type, **fields}))

    async def _guarded(self, id: int, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
            return
        except InputError as error:
            problems = list(error.problems)
        except pool.OverLimitError as error:
            problems = [Problem(None, str(error))]
        except Exception:
            logger.exception("A run failed")
            problems = [Problem(None, "the playground has a bug here; your text is not at fault")]
        await self._reply(id, "errors", errors=_listed(problems))

    async def _stream(self, request: Play) -> None:
        deadline = time.monotonic() + settings.RUN_SECONDS
        start = await pool.call(tasks.start, request.source)
        self._source, self._snapshots = request.source, []
        await self._reply(
            request.id,
            "start",
            title=start.title,
            seed=start.seed,
            warnings=_listed(start.warnings),
            build=render_to_string("panels/outline.html", {"outline": start.outline}),
        )
        part = start.first
        while True:
            # The next slice is played only once this one is sent, so frames never pile up here.
            await self.send(f'{{"id":{request.id},"type":"frames","frames":{part.frames}}}')
            if part.snapshot is None:
                await self._reply(request.id, "end", warnings=_listed(part.warnings))
                return
            if time.monotonic() > deadline:
                raise pool.too_slow()
            self._snapshots.append((part.events, part.snapshot))
            if len(self._snapshots) > _SNAPSHOTS_KEPT:
                del self._snapshots[1::2]
            part = await pool.call(tasks.resume, request.source, part.snapshot)

    async def _explain(self, request: Why) -> None:
        earlier = [snapshot for events, snapshot in self._snapshots if events <= request.event]
        found = await pool.call(
            tasks.why, self._source, earlier[-1] if earlier else None, request.event
        )
        html = render_to_string("panels/why.html", why_context(found)) if found else ""
        await self._reply(request.id, "why", html=html)

    async def _answer(self, request: Command) -> None:
        reply = await pool.call(
            tasks.console, self._source, request.line, request.event, request.time
        )
        await self._reply(request.id, "console", **reply._asdict())
