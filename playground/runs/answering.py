"""A WebSocket on which the page asks, and each answer may come in many parts."""

import asyncio
import json
import logging
from collections.abc import Coroutine, Iterable
from typing import Any, ClassVar

from channels.generic.websocket import AsyncWebsocketConsumer
from pydantic import BaseModel, TypeAdapter, ValidationError

from playground.guard.errors import OverLimitError
from scheduler_core import InputError
from scheduler_core.manifests.problems import Problem

Work = Coroutine[Any, Any, None]

_POLICY_VIOLATION = 1008

logger = logging.getLogger(__name__)


class Request(BaseModel):
    type: str
    id: int


def listed(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [problem.to_dict() for problem in problems]


class AnsweringConsumer(AsyncWebsocketConsumer):
    """Every reply carries its request's id. A new request ends the last one of its type."""

    requests: ClassVar[TypeAdapter[Any]]
    cancelled_type: ClassVar[str]
    """What a request of the type `cancel` ends."""

    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[str, asyncio.Task[None]] = {}

    def answer(self, request: Any) -> Work:
        raise NotImplementedError

    async def disconnect(self, code: int) -> None:
        for job in self._jobs.values():
            job.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            request: Request = self.requests.validate_json(text_data or "")
        except ValidationError:
            await self.close(_POLICY_VIOLATION)
            return
        is_cancel = request.type == "cancel"
        if earlier := self._jobs.pop(self.cancelled_type if is_cancel else request.type, None):
            earlier.cancel()
        if not is_cancel:
            work = self.answer(request)
            job = self._jobs[request.type] = asyncio.create_task(self._guarded(request.id, work))
            job.add_done_callback(lambda _: work.close())  # it may be cancelled before it starts

    async def reply(self, id: int, type: str, **fields: Any) -> None:
        await self.send(json.dumps({"id": id, "type": type, **fields}))

    async def _guarded(self, id: int, work: Work) -> None:
        try:
            await work
            return
        except InputError as error:
            problems = list(error.problems)
        except OverLimitError as error:
            problems = [Problem(None, str(error))]
        except ConnectionError:
            return
        except Exception:
            logger.exception("A run failed")
            problems = [Problem(None, "the playground has a bug here; your text is not at fault")]
        await self.reply(id, "errors", errors=listed(problems))
