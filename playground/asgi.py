"""The ASGI application: Django for HTTP, Channels for the run's WebSocket."""

import os
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import AllowedHostsOriginValidator
from django.core.asgi import get_asgi_application
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playground.settings")
_http = get_asgi_application()

from playground.runs.consumers import RunConsumer  # noqa: E402 - it needs the apps loaded
from playground.runs.pool import lifespan  # noqa: E402

_route: Any = path  # Django's stubs know only HTTP views

application = ProtocolTypeRouter(
    {
        "http": _http,
        "websocket": AllowedHostsOriginValidator(
            URLRouter([_route("_/run/", RunConsumer.as_asgi())])
        ),
        "lifespan": lifespan,
    }
)
