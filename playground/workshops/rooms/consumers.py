"""A room's WebSocket. Each request gets `done` or `refused`; the room's news come unasked."""

import asyncio
import json
import logging
from collections.abc import Callable
from typing import Any

from channels.db import database_sync_to_async as in_database
from channels.generic.websocket import AsyncWebsocketConsumer
from pydantic import ValidationError

from playground.runs import pool
from playground.scenarios.sharing import scrubbed
from playground.workshops.lessons.tasks import Json, check
from playground.workshops.rooms import crowd, messages, store
from playground.workshops.rooms.relay import Follower, Relay
from playground.workshops.rooms.store import RefusedError
from playground.workshops.rooms.tasks import material
from scheduler_core import InputError
from scheduler_core.manifests.problems import Problem

logger = logging.getLogger(__name__)


class RoomConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = "none"  # the relay is in the group, for all the sockets of its process

    def __init__(self) -> None:
        super().__init__()
        self._me: Follower | None = None

    @property
    def _code(self) -> str:
        scope: Any = self.scope
        return str(scope["url_route"]["kwargs"]["code"])

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:  # however the socket ends
            if self._me:
                self._sending.cancel()
                await self._relay.leave(self._me)
                if self._me.participant:
                    await crowd.change(store.mark_absent, self._code, self._me.participant)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        id = None
        try:
            request = messages.REQUESTS.validate_json(text_data or "")
            id = request.id
            await self._reply(id, "done", **await self._serve(request))
            return
        except ValidationError as error:
            fault = error.errors()[0]
            id, field = _id_in(text_data), ".".join(map(str, fault["loc"][1:])) or "the message"
            problems = [Problem(None, f"{field} cannot be used: {fault['msg'][:200]}")]
        except InputError as error:
            problems = list(error.problems)
        except (RefusedError, pool.OverLimitError) as error:
            if isinstance(error, store.EndedError):
                await self._reply(None, "ended")
            problems = [Problem(None, str(error))]
        except Exception:
            logger.exception("A room's request failed")
            problems = [Problem(None, "the server could not do that just now; try again")]
        await self._reply(id, "refused", errors=[each.to_dict() for each in problems])

    async def _reply(self, id: int | None, type: str, **fields: Any) -> None:
        await self.send(json.dumps({"id": id, "type": type, **fields}))

    async def _serve(self, request: messages.Request) -> Json:
        if isinstance(request, messages.Present | messages.Join):
            return await self._enter(request)
        if self._me is None:
            raise RefusedError("join the room first")
        if isinstance(request, messages.Steering):
            if self._me.participant:
                raise RefusedError("only the presenter steers the room")
            return await self._steer(request)
        if isinstance(request, messages.Check):
            return await self._check(self._me.participant, request)
        if not self._me.participant:
            raise RefusedError("only participants vote")
        return await self._answer(self._me.participant, request.choice)

    async def _enter(self, request: messages.Present | messages.Join) -> Json:
        if self._me:
            raise RefusedError("this socket is in the room already")
        if isinstance(request, messages.Present):
            await in_database(store.check_secret)(self._code, request.secret)
            self._follow(None)
            await self._relay.catch_up()
            return {}
        version, seat = await crowd.change(store.join, self._code, request.nickname, request.token)
        self._follow(seat.id)
        await self._relay.changed(version)
        return {"seat": seat._asdict()}

    def _follow(self, participant: int | None) -> None:
        self._me = Follower(participant)
        self._relay = Relay.join(self._code, self._me)
        self._sending = asyncio.create_task(self._send_news(self._me))

    async def _send_news(self, me: Follower) -> None:
        """Nothing queues: a slow reader skips to the latest of each type."""
        sent: dict[str, str] = {}
        while True:
            me.has_news.clear()
            for type, message in self._relay.news.items():
                if sent.get(type) != message and not (type == "board" and me.participant):
                    await self.send(message)
                    sent[type] = message
            await me.has_news.wait()

    async def _change(self, change: Callable[..., int], *arguments: Any) -> None:
        await self._relay.changed(await in_database(change)(self._code, *arguments))

    async def _steer(self, request: messages.Steering) -> Json:
        match request:
            case messages.Move():
                await self._change(store.move, request.view)
            case messages.Show():
                store.check_size(request.source)
                clean = await pool.call(scrubbed, request.source)
                await self._change(store.show, clean.text, request.view)
                return {"scrubbed": clean.summary}
            case messages.Open():
                store.check_size(request.source)
                shown = await pool.call(material, request.source, request.lesson, request.title)
                await self._change(store.open_material, shown)
                return {"scrubbed": shown.scrubbed}
            case messages.Ask() | messages.Reveal():
                self._choices()
                await self._change(store.ask if request.type == "ask" else store.reveal)
            case messages.Fetch():
                attempt = await in_database(store.handed_in)(self._code, request.participant)
                return {"source": attempt.source, "nickname": attempt.participant.nickname}
            case messages.Remove():
                await self._change(store.remove, request.participant)
            case messages.End():
                await self._change(store.end)
        return {}

    def _choices(self) -> int:
        if not (self._relay.lesson and self._relay.lesson["question"]):
            raise RefusedError("there is no question to this scenario")
        return len(self._relay.lesson["question"]["choices"])

    async def _answer(self, participant: int, choice: int) -> Json:
        if choice >= self._choices():
            raise RefusedError("there is no such choice")
        await self._relay.changed(await crowd.change(store.answer, self._code, participant, choice))
        return {}

    async def _check(self, participant: int | None, request: messages.Check) -> Json:
        """The board gets the server's verdict. The text is kept only if it is handed in."""
        store.check_size(request.source)
        lesson, key, met, kept = self._relay.lesson, "", [], ""
        reply: Json = {}
        if request.handIn:
            clean = await pool.call(scrubbed, request.source)
            kept, reply["scrubbed"] = clean.text, clean.summary
        if lesson:
            report = await pool.call(check, lesson["file"], request.source)
            key, met = lesson["key"], [each.passed for each in report.goals]
            reply["report"] = report.to_dict(replays=True)
        if participant:
            version = await crowd.change(store.record, self._code, participant, key, met, kept)
            await self._relay.changed(version)
        return reply


def _id_in(text: str | None) -> int | None:
    try:
        return messages.Message.model_validate_json(text or "").id
    except ValidationError:
        return None
