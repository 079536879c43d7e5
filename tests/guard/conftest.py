import pytest
import requests

from tests.servers import SERVE, Server

LOGGED = ("sh", "-c", 'exec "$@" 2>"$PLAYGROUND_DATA_DIR/log"', "sh")


class Site:
    """A running server, and a client that can say which address it calls from."""

    def __init__(self, server):
        self.server, self.url = server, server.url
        self.session = requests.Session()
        self.session.trust_env = False

    def request(self, method, path, address="192.0.2.1", headers=None, **options):
        # The server trusts loopback to be its proxy.
        headers = {"X-Forwarded-For": address, **(headers or {})}
        options = {"timeout": 120, "allow_redirects": False, **options}
        return self.session.request(method, self.url + path, headers=headers, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, route, source, **options):
        return self.request("POST", f"/api/v1/{route}/", json={"source": source}, **options)


@pytest.fixture(scope="module")
def site(request, tmp_path_factory):
    """With the module's ENVIRONMENT. Its log and its data are in `site.folder`."""
    folder = tmp_path_factory.mktemp("site")
    with Server(folder, (*LOGGED, *SERVE), **request.module.ENVIRONMENT) as server:
        site = Site(server)
        site.folder = folder
        with site.session:
            yield site
