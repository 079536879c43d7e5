"""Migrates the database and runs the web server."""

import os
import socket

import django
import uvicorn
from django.conf import settings
from django.core.management import call_command
from uvicorn.supervisors import ChangeReload

_EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(host: str, port: int, *, reload: bool = False) -> None:
    """Raises OSError if the address cannot be used."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "playground.settings")
    if host in _EVERY_ADDRESS:
        os.environ.setdefault("PLAYGROUND_HOSTS", "*")
    django.setup()
    shown = f"[{host}]" if ":" in host else host
    if "*" not in settings.ALLOWED_HOSTS:
        settings.ALLOWED_HOSTS.append(shown)
    call_command("migrate", verbosity=0)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family) as listener:
        port = listener.getsockname()[1]
        shown = socket.gethostname() if host in _EVERY_ADDRESS else shown
        print(f"Placement Playground is at http://{shown}:{port}/", flush=True)
        config = uvicorn.Config(
            "playground.asgi:application",
            log_level="warning",
            reload=reload,
            ws_max_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=3,
        )
        server = uvicorn.Server(config)
        if reload:
            ChangeReload(config, target=server.run, sockets=[listener]).run()
        else:
            server.run([listener])
