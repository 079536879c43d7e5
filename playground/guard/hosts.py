"""Which names the server answers to, and which pages may open its sockets."""

import ipaddress
import socket
from functools import cache
from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

_LOCAL_DOMAINS = (".local", ".lan", ".internal", ".home.arpa", ".localhost")


@cache
def _own_name() -> str:
    return socket.gethostname().lower()


def is_local(name: str) -> bool:
    """No stranger can point such a name at this machine, as DNS rebinding needs."""
    try:
        ipaddress.ip_address(name.strip("[]"))
    except ValueError:
        return "." not in name or name.endswith(_LOCAL_DOMAINS) or name == _own_name()
    return True


def is_allowed(host: str) -> bool:
    name, _ = split_domain_port(host)
    return bool(name) and (
        validate_host(name, settings.HOSTS) or (settings.SERVES_NETWORK and is_local(name))
    )


def is_own_origin(origin: str, host: str) -> bool:
    try:
        return urlsplit(origin).netloc.lower() == host.lower() or origin == settings.PUBLIC_URL
    except ValueError:
        return False
