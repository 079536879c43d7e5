from typing import Any

from django.urls import path

from playground.workshops.rooms.consumers import RoomConsumer

_route: Any = path  # Django's stubs know only HTTP views

websockets = [_route("_/room/<slug:code>/", RoomConsumer.as_asgi())]
