"""What each address has asked of this process, and the visit that is being served."""

import ipaddress
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.conf import settings

from playground.guard.errors import TooMuchError

_REMEMBERED = 10_000


@dataclass(eq=False)
class Client:
    address: str
    sockets: int = 0
    held: int = 0
    """Bytes of its texts and runs that are in this process's memory."""
    visits: int = 0
    _spent: float = 0
    _counted_at: float = 0

    def spend(self) -> float:
        """Count a request. Returns 0, or else the seconds until there is room for one."""
        now, most = time.monotonic(), settings.REQUESTS_A_MINUTE
        self._spent = max(self._spent - (now - self._counted_at) * most / 60, 0)
        self._counted_at = now
        if self._spent + 1 > most:
            return float(self._spent + 1 - most) * 60 / int(most)
        self._spent += 1
        return 0


_clients: dict[str, Client] = {}


def client_at(host: str) -> Client:
    """One household has a whole IPv6 /64."""
    try:
        address = ipaddress.ip_address(host)
        if isinstance(address, ipaddress.IPv6Address):
            host = str(address.ipv4_mapped or ipaddress.ip_network((address, 64), strict=False))
    except ValueError:
        pass
    client = _clients[host] = _clients.pop(host, Client(host))
    if len(_clients) > _REMEMBERED:
        del _clients[next((key for key, each in _clients.items() if not each.visits), host)]
    return client


@dataclass(eq=False)
class Visit:
    """One request or one socket."""

    client: Client
    is_over: bool = False
    at_end: set[Callable[[], object]] = field(default_factory=set)
    most_held: int = 0
    _held: int = 0

    def hold(self, size: int) -> None:
        """Say how many bytes it has in memory now."""
        change, most = size - self._held, settings.HELD_MEGABYTES
        if change > 0 and self.client.held + change > most * 2**20:
            raise TooMuchError(
                f"your address has reached the limit of {most} MB of texts and runs at once"
            )
        self._held, self.most_held = size, max(size, self.most_held)
        self.client.held += change

    def end(self) -> None:
        self.is_over = True
        while self.at_end:
            self.at_end.pop()()


_current: ContextVar[Visit] = ContextVar("visit")
begin = _current.set


def current() -> Visit:
    """Outside the gate, as in a management command, each call is a visit of its own."""
    return _current.get(None) or Visit(Client(""))
