"""The real settings, with their data in a folder that goes away."""

import atexit
import os
import shutil
import tempfile

os.environ["PLAYGROUND_DATA_DIR"] = tempfile.mkdtemp(prefix="playground-tests-")
atexit.register(shutil.rmtree, os.environ["PLAYGROUND_DATA_DIR"], ignore_errors=True)

from playground.settings import *  # noqa: E402, F403
