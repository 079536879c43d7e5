"""Finds Chromium. Run as a script, it installs one if there is none."""

import os
import shutil
import subprocess
import sys

_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Without a graphics card, an emulated one is far slower than none.
_FLAGS = [
    f"--disable-{each}" for each in ("background-networking", "component-update", "sync", "gpu")
]


def on_path():
    return next(filter(None, map(shutil.which, _NAMES)), None)


def launch(playwright):
    """Without one on PATH, Playwright's own."""
    return playwright.chromium.launch(executable_path=on_path(), args=_FLAGS)


def install():
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if is_root and shutil.which("apt-get"):
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", "chromium"], check=True)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__" and not on_path():
    install()
