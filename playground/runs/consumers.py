"""The page's WebSocket: it streams one run at a time, and answers questions about that run."""

import asyncio
import time
from contextlib import suppress
from typing import Literal
from weakref import WeakKeyDictionary

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.html import format_html
from pydantic import NonNegativeFloat, NonNegativeInt

from playground.editor.outline import Outline
from playground.guard import clients, held
from playground.guard.errors import OverLimitError
from playground.runs import tasks
from playground.runs.changes import RunDigest, first_change
from playground.runs.kept import KeptSnapshots
from playground.runs.why import why_context
from playground.workers import pool
from playground.workers.pool import TaskKind
from playground.workers.sockets import (
    CancelRequest,
    SocketRequest,
    StreamingConsumer,
    listed,
    one_of,
)
from scheduler_core import InputError

_cards = WeakKeyDictionary[Outline, str]()


def _cards_of(outline: Outline) -> str:
    """A room's followers share one result, and so need only one rendering of it."""
    if outline not in _cards:
        _cards[outline] = render_to_string("panels/outline.html", {"outline": outline})
    return _cards[outline]


async def _read_ahead(source: str) -> None:
    with suppress(InputError, OverLimitError):  # the run itself reports them
        await pool.submit(tasks.read_ahead, source, kind=TaskKind.SLICE)


class RunRequest(SocketRequest):
    type: Literal["run"]
    source: str | held.HeldText
    after: int | None = None
    slices: NonNegativeInt = 0
    """The page has so many slices of the run with the id `after`. The new run may keep some."""


class AboutRun(SocketRequest):
    run: int | None = None
    """The id of the request for the run that is meant."""


class WhyRequest(AboutRun):
    type: Literal["why"]
    event: NonNegativeInt


class WorkloadRequest(AboutRun):
    """Asks about a whole workload, after so many events."""

    type: Literal["workload"]
    event: NonNegativeInt
    workload: str


class YamlRequest(SocketRequest):
    """Asks for a line of JSON as YAML."""

    type: Literal["yaml"]
    text: str


class ConsoleRequest(AboutRun):
    """Asks for a line's reply, or for what completes it."""

    type: Literal["console", "complete"]
    line: str
    event: NonNegativeInt
    time: NonNegativeFloat
    since: NonNegativeInt | None = None


class RunConsumer(StreamingConsumer):
    requests = one_of(
        RunRequest | CancelRequest | WhyRequest | WorkloadRequest | YamlRequest | ConsoleRequest
    )
    cancelled_type = "run"

    def __init__(self) -> None:
        super().__init__()
        self._source = ""
        self._tokens: list[str] = []
        """Of this text and of the one before it, which requests under way may still name."""
        self._run: int | None = None
        self._digest: RunDigest | None = None
        self._snapshots = KeptSnapshots()
        self._reading: list[asyncio.Task[None]] = []
        """Nobody waits for these, and asyncio may drop a task that nobody holds."""

    async def answer(
        self, request: RunRequest | WhyRequest | WorkloadRequest | YamlRequest | ConsoleRequest
    ) -> None:
        if isinstance(request, AboutRun) and request.run not in (None, self._run):
            raise InputError.at(None, "the text has changed since that run; ask again")
        match request:
            case RunRequest():
                await self._stream(request)
            case WhyRequest():
                await self._explain(request)
            case WorkloadRequest():
                await self._describe(request)
            case YamlRequest():
                text = await pool.submit(tasks.as_yaml, request.text)
                await self.reply(request.id, "yaml", html=format_html("<pre>{}</pre>", text))
            case ConsoleRequest(type="complete"):
                await self._complete(request)
            case ConsoleRequest():
                await self._command(request)

    async def disconnect(self, code: int) -> None:
        held.release(self._tokens)
        await super().disconnect(code)

    async def _stream(self, request: RunRequest) -> None:
        deadline = time.monotonic() + settings.RUN_SECONDS * pool.STREAMED_TIME_LIMITS
        earlier, start = self._digest, await self._start(request)
        slices, snapshot = self._snapshots.go_back(start.digest)
        await self.reply(
            request.id,
            "start",
            title=start.title,
            seed=start.seed,
            release=start.release,
            warnings=listed(start.warnings),
            build=start.outline and _cards_of(start.outline),
            files=start.files,
            walkthrough=start.walkthrough,
            keeps=slices,
            held=self._tokens[0],
        )
        part = start.first
        if earlier and snapshot and snapshot.has_earlier_steps:
            at = first_change(earlier, start.digest)
            short = await pool.submit(
                tasks.up_to_step, self._source, snapshot, at, kind=TaskKind.SLICE
            )
            part = short.after(snapshot)
        elif snapshot:
            part = await pool.submit(tasks.resume, self._source, snapshot, kind=TaskKind.SLICE)
        assert part
        await self._send_frames(request.id, part)
        if not start.outline:
            outline = await pool.submit(tasks.outline, self._source, kind=TaskKind.SHARED_SLICE)
            await self.reply(request.id, "cards", build=_cards_of(outline))
        # The next slice is played only once the last one is sent, so frames never pile up here.
        while snapshot := part.snapshot:
            if time.monotonic() > deadline:
                raise pool.too_slow(pool.STREAMED_TIME_LIMITS)
            self._snapshots.add(slices := slices + 1, snapshot, start.digest)
            part = await pool.submit(tasks.resume, self._source, snapshot, kind=TaskKind.SLICE)
            await self._send_frames(request.id, part)
        self._hold(0)
        await self.reply(request.id, "end", warnings=listed(part.warnings))

    async def _start(self, request: RunRequest) -> tasks.Start:
        source, snapshots = held.text_of(request.source), self._snapshots
        self._hold(len(source))
        snapshots.forget_after(request.slices if request.after == self._run else 0)
        if len(self._source) <= pool.SLOW_TO_LOAD < len(source):
            # They begin once the start has a worker. Later, they would slow down the first step.
            others = range(settings.WORKERS - 1)
            self._reading = [asyncio.create_task(_read_ahead(source)) for _ in others]
        start = await pool.submit(tasks.start, source, snapshots.first, kind=TaskKind.SHARED_SLICE)
        self._run, self._source, self._digest = request.id, source, start.digest
        held.release(self._tokens[1:])
        self._tokens = [held.hold(source), *self._tokens[:1]]
        return start

    def _hold(self, more: int) -> None:
        clients.current().hold(held.size_of(self._tokens) + self._snapshots.size + more)

    async def _send_frames(self, id: int, part: tasks.Slice) -> None:
        self._hold(len(part.frames) + (len(part.snapshot.state) if part.snapshot else 0))
        await self.send(f'{{"id":{id},"type":"frames","frames":{part.frames}}}')

    def _place(self, event: int) -> tuple[str, tasks.Snapshot | None, int]:
        return self._source, self._snapshots.before_event(event), event

    async def _explain(self, request: WhyRequest) -> None:
        place = self._place(request.event)
        found = await pool.submit(tasks.why, *place, kind=TaskKind.SHARED_SLICE)
        html = render_to_string("panels/why.html", why_context(found)) if found else ""
        await self.reply(request.id, "why", html=html)

    async def _describe(self, request: WorkloadRequest) -> None:
        place = self._place(request.event)
        rules = await pool.submit(tasks.rules, *place, request.workload, kind=TaskKind.SHARED_SLICE)
        html = render_to_string("panels/rules.html", {"rules": rules})
        await self.reply(request.id, "workload", html=html)

    async def _complete(self, request: ConsoleRequest) -> None:
        found = await pool.submit(
            tasks.completion, self._source, request.line, request.event, request.time
        )
        await self.reply(request.id, "complete", **found._asdict())

    async def _command(self, request: ConsoleRequest) -> None:
        reply = await pool.submit(
            tasks.console, self._source, request.line, request.event, request.time, request.since
        )
        await self.reply(request.id, "console", **reply._asdict())
