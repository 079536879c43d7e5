"""The page's WebSocket: it streams one run at a time, and answers questions about that run."""

import time
from functools import partial
from typing import Annotated, Literal
from weakref import WeakKeyDictionary

from django.conf import settings
from django.template.loader import render_to_string
from pydantic import Field, NonNegativeFloat, NonNegativeInt, TypeAdapter

from playground.editor.outline import Outline
from playground.guard import clients
from playground.runs import pool, tasks
from playground.runs.answering import AnsweringConsumer, Request, Work, listed
from playground.runs.why import why_context

_SNAPSHOTS_KEPT, _SNAPSHOT_BYTES_KEPT = 6, 100 * 2**20

_cards = WeakKeyDictionary[Outline, str]()


def _cards_of(outline: Outline) -> str:
    """A room's followers share one result, and so need only one rendering of it."""
    if outline not in _cards:
        _cards[outline] = render_to_string("panels/outline.html", {"outline": outline})
    return _cards[outline]


class Play(Request):
    type: Literal["run"]
    source: str


class Cancel(Request):
    type: Literal["cancel"]


class Why(Request):
    type: Literal["why"]
    event: NonNegativeInt


class Command(Request):
    type: Literal["console"]
    line: str
    event: NonNegativeInt
    time: NonNegativeFloat


class RunConsumer(AnsweringConsumer):
    requests = TypeAdapter(Annotated[Play | Cancel | Why | Command, Field(discriminator="type")])
    cancelled_type = "run"

    def __init__(self) -> None:
        super().__init__()
        self._source = ""
        self._snapshots: list[tuple[int, bytes]] = []

    def answer(self, request: Play | Why | Command) -> Work:
        match request:
            case Play():
                return self._stream(request)
            case Why():
                return self._explain(request)
            case Command():
                return self._command(request)

    def _keep(self, events: int, snapshot: bytes) -> None:
        self._snapshots.append((events, snapshot))
        if len(self._snapshots) > _SNAPSHOTS_KEPT:
            del self._snapshots[1::2]
        while self._snapshots and self._snapshot_bytes > _SNAPSHOT_BYTES_KEPT:
            del self._snapshots[-1]

    @property
    def _snapshot_bytes(self) -> int:
        return sum(len(snapshot) for _, snapshot in self._snapshots)

    async def _stream(self, request: Play) -> None:
        deadline = time.monotonic() + settings.RUN_SECONDS
        visit = clients.current()
        visit.hold(len(self._source) + self._snapshot_bytes + len(request.source))
        start = await pool.shared(tasks.start, request.source)
        self._source, self._snapshots = request.source, []
        await self.reply(
            request.id,
            "start",
            title=start.title,
            seed=start.seed,
            warnings=listed(start.warnings),
            build=_cards_of(start.outline),
        )
        part = start.first
        while True:
            kept = len(self._source) + self._snapshot_bytes
            visit.hold(kept + len(part.frames) + len(part.snapshot or b""))
            # The next slice is played only once this one is sent, so frames never pile up here.
            await self.send(f'{{"id":{request.id},"type":"frames","frames":{part.frames}}}')
            if part.snapshot is None:
                visit.hold(kept)
                await self.reply(request.id, "end", warnings=listed(part.warnings))
                return
            if time.monotonic() > deadline:
                raise pool.too_slow()
            self._keep(part.events, part.snapshot)
            part = await pool.sliced(partial(tasks.resume, request.source, part.snapshot))

    async def _explain(self, request: Why) -> None:
        earlier = [snapshot for events, snapshot in self._snapshots if events <= request.event]
        found = await pool.shared(
            tasks.why, self._source, earlier[-1] if earlier else None, request.event
        )
        html = render_to_string("panels/why.html", why_context(found)) if found else ""
        await self.reply(request.id, "why", html=html)

    async def _command(self, request: Command) -> None:
        reply = await pool.call(
            tasks.console, self._source, request.line, request.event, request.time
        )
        await self.reply(request.id, "console", **reply._asdict())
