"""A room's socket on a real server, as the page uses it."""

import json
import time
import urllib.request
from contextlib import closing

from websockets.sync.client import connect


def post(server, path, **fields):
    request = urllib.request.Request(
        server.url + path, json.dumps(fields).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def address(server, path):
    return server.url.replace("http", "ws", 1) + path


class RefusedError(Exception):
    pass


class Member:
    def __init__(self, server, code):
        url = address(server, f"/_/room/{code}/")
        opening = connect(url, origin=server.url, proxy=None, max_size=None, max_queue=None)
        self.socket = opening.__enter__()
        self.latest, self.heard = {}, []

    def _receive(self, timeout):
        self.heard.append(self.socket.recv(timeout))
        message = json.loads(self.heard[-1])
        self.latest[message["type"]] = message
        return message

    def ask(self, type, **fields):
        self.socket.send(json.dumps({"type": type, "id": 1, **fields}))
        while (message := self._receive(30)).get("id") != 1:
            pass
        if message["type"] == "refused":
            raise RefusedError(message["errors"][0]["message"])
        return message

    def news(self, type, where=lambda message: True, timeout=15):
        """The latest message of the type, once it is as wanted."""
        deadline = time.monotonic() + timeout
        while type not in self.latest or not where(self.latest[type]):
            self._receive(max(deadline - time.monotonic(), 0))
        return self.latest[type]

    def is_at(self, step, timeout=15):
        return self.news("state", lambda state: state["view"].get("step") == step, timeout)

    def close(self):
        self.socket.close()


class Room:
    """A new room with its presenter. `sockets` is an ExitStack, which closes the members."""

    def __init__(self, server, sockets, **material):
        self.server, self.sockets = server, sockets
        self.started = post(server, "/_/rooms/", **material)
        self.code = self.started["code"]
        self.present()

    def connect(self, server=None):
        return self.sockets.enter_context(closing(Member(server or self.server, self.code)))

    def present(self, server=None):
        self.presenter = self.connect(server)
        self.presenter.ask("present", secret=self.started["secret"])

    def join(self, nickname="", server=None, **fields):
        member = self.connect(server)
        member.seat = member.ask("join", nickname=nickname, **fields)["seat"]
        return member

    def people(self, where):
        return self.presenter.news("board", lambda board: where(board["people"]))["people"]
