"""WebSockets on which the page sends requests. static/js/socket.js is the other end."""

import asyncio
import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal

from channels.generic.websocket import AsyncWebsocketConsumer
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from playground.guard.errors import OverLimitError, WorkerDiedError
from playground.guard.held import NotHeldError
from scheduler_core import InputError
from scheduler_core.manifests.problems import Problem

logger = logging.getLogger(__name__)


class SocketRequest(BaseModel):
    type: str
    id: int = 0


class CancelRequest(SocketRequest):
    type: Literal["cancel"]


def one_of(requests: Any) -> TypeAdapter[Any]:
    return TypeAdapter(Annotated[requests, Field(discriminator="type")])


def listed(problems: Iterable[Problem]) -> list[dict[str, Any]]:
    return [problem.to_dict() for problem in problems]


def _id_in(text: str) -> int | None:
    try:
        return SocketRequest.model_validate_json(text).id
    except ValidationError:
        return None


class RequestConsumer(AsyncWebsocketConsumer):
    """Answers requests in turn. Each reply has its request's id; a failure's type is `errors`."""

    requests: ClassVar[TypeAdapter[Any]]
    unexpected_error = "the playground has a bug here; your text is not at fault"

    async def answer(self, request: Any) -> None:
        raise NotImplementedError

    async def send(self, *parts: Any, **named: Any) -> None:
        """A page may close while its answer is being made. `disconnect` then follows."""
        with suppress(OSError):  # what an ASGI server raises for a closed connection
            await super().send(*parts, **named)

    async def reply(self, id: int | None, type: str, **fields: Any) -> None:
        await self.send(json.dumps({"id": id, "type": type, **fields}))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            request = self.requests.validate_json(text_data or "")
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"][1:])) or "the message"
            problem = Problem(None, f"{field} cannot be used: {fault['msg'][:200]}")
            await self.reply(_id_in(text_data or ""), "errors", errors=listed([problem]))
        else:
            await self.handle(request)

    async def handle(self, request: SocketRequest) -> None:
        try:
            return await self.answer(request)
        except WorkerDiedError as died:
            return await self.reply(request.id, "errors", errors=listed(died.problems), retry=True)
        except (InputError, OverLimitError) as error:
            problems = error.problems
        except NotHeldError:
            return await self.reply(request.id, "unheld")
        except Exception:
            logger.exception("A socket's request failed")
            problems = (Problem(None, self.unexpected_error),)
        return await self.reply(request.id, "errors", errors=listed(problems))


class StreamingConsumer(RequestConsumer):
    """Answers requests side by side. A new request ends the last one of its type."""

    cancelled_type: ClassVar[str]
    """What a `CancelRequest` ends."""

    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[str, asyncio.Task[None]] = {}

    async def handle(self, request: SocketRequest) -> None:
        is_cancel = isinstance(request, CancelRequest)
        if earlier := self._jobs.pop(self.cancelled_type if is_cancel else request.type, None):
            earlier.cancel()
        if not is_cancel:
            self._jobs[request.type] = asyncio.create_task(super().handle(request))

    async def disconnect(self, code: int) -> None:
        for job in self._jobs.values():
            job.cancel()
