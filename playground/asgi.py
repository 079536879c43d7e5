"""The ASGI application: Django for HTTP and Channels for WebSockets, both behind the gate."""

import os
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playground.settings")
_http = get_asgi_application()

# These need the apps loaded.
from playground.guard.gate import Gate, no_such_socket  # noqa: E402
from playground.runs.consumers import RunConsumer  # noqa: E402
from playground.runs.pool import lifespan  # noqa: E402
from playground.whatif.consumers import WhatIfConsumer  # noqa: E402
from playground.workshops.routing import websockets  # noqa: E402

_route: Any = path  # Django's stubs know only HTTP views
_pattern: Any = re_path

_sockets = [
    _route("_/run/", RunConsumer.as_asgi()),
    _route("_/whatif/", WhatIfConsumer.as_asgi()),
    *websockets,
    _pattern("", no_such_socket),
]

application = ProtocolTypeRouter(
    {"http": Gate(_http), "websocket": Gate(URLRouter(_sockets)), "lifespan": lifespan}
)
