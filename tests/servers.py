"""Starts the product as a user does: a process that prints its address."""

import os
import re
import signal
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parent.parent
SERVE = (sys.executable, "-m", "playground", "serve", "--port")
_NOT_INHERITED = ("DJANGO_SETTINGS_MODULE", "DATABASE_URL", "REDIS_URL")


class Server:
    def __init__(self, data, command=SERVE, cwd=ROOT, **environment):
        self.command, self.cwd, self.port = command, cwd, 0
        inherited = {k: v for k, v in os.environ.items() if k not in _NOT_INHERITED}
        self.environment = inherited | {"PLAYGROUND_DATA_DIR": str(data)} | environment

    def __enter__(self):
        self.process = subprocess.Popen(
            [*self.command, str(self.port)],
            cwd=self.cwd,
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        address = re.search(r"http://\S+:(\d+)", self.process.stdout.readline())
        assert address, "the server printed no address"
        self.url, self.port = address[0], int(address[1])
        self.get("/healthz")
        return self

    def __exit__(self, *_):
        self.kill()
        self.process.wait()
        self.process.stdout.close()
        time.sleep(0.1)  # for its children to let go of the port

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    @contextmanager
    def killed(self):
        """It is started again afterwards, on the same port."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    def get(self, path):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(self.url + path, timeout=60) as reply:
            return reply.read().decode()
