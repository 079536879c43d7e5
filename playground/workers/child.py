"""One child process that makes calls, and that may die at any moment.

The pools of the standard library can hang for good when a process dies with a lock held or a
message half written. This one shares nothing but a pipe, which then reads as closed.
"""

import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from scheduler_core.collector import collect_ahead

_IDLE_SECONDS = 2


class ChildDiedError(Exception):
    pass


def _serve(pipe: Connection, other_end: Connection, prepare: Callable[[], object]) -> None:
    other_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent
    prepare()
    with suppress(EOFError, ConnectionError):
        while True:
            if not pipe.poll(_IDLE_SECONDS):
                collect_ahead()
            pipe.send(pipe.recv()())


class Child:
    def __init__(self, context: Any, prepare: Callable[[], object]) -> None:
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, self.pipe, prepare), daemon=True
        )
        self._process.start()
        theirs.close()

    @property
    def is_alive(self) -> bool:
        """Only for an idle one: it has nothing to say, so a pipe that can be read is closed."""
        return not (self.pipe.closed or self.pipe.poll())

    def send(self, call: Callable[[], object]) -> None:
        """The call must not raise."""
        try:
            self.pipe.send(call)
        except OSError:
            raise ChildDiedError from None

    def receive(self, seconds: float | None = None) -> Any:
        """Raises TimeoutError or ChildDiedError."""
        try:
            if self.pipe.poll(seconds):
                return self.pipe.recv()
        except (EOFError, OSError):
            raise ChildDiedError from None
        raise TimeoutError

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self.pipe.close()
