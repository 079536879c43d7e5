"""Where a server keeps its database and its secret key."""

import os
import secrets
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    folder = os.environ.get("PLAYGROUND_DATA_DIR") or platformdirs.user_data_dir(
        "placement-playground", appauthor=False
    )
    Path(folder).mkdir(parents=True, exist_ok=True)
    return Path(folder)


def secret_key(folder: Path) -> str:
    """Made on first use, and kept."""
    path = folder / "secret-key"
    if not path.exists():
        draft = folder / f"secret-key.{os.getpid()}"
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        draft.replace(path)
    return path.read_text()
