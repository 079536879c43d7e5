"""Sets a worker process up. It imports the engine, but not Django."""

import gc
import importlib
import multiprocessing
import os
import sys
import threading
from contextlib import suppress
from functools import lru_cache

from scheduler_core import load
from scheduler_core.manifests.scenario import Scenario


def prepare(megabytes: int) -> None:
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # macOS refuses it
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)
    for tasks in ("playground.runs.tasks", "playground.editor.tasks"):
        importlib.import_module(tasks)
    gc.freeze()
    threading.Thread(target=_exit_with_server, daemon=True).start()


def _exit_with_server() -> None:
    """A server that is killed cannot stop its workers."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


@lru_cache(maxsize=4)
def scenario_of(source: str) -> Scenario:
    return load(source)
