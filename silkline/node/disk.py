"""The room on the disk that holds the index."""

import shutil
from pathlib import Path

from config.errors import SilklineError

MB = 1024 * 1024
# The server blocks writes under the first, and lifts the block above the second.
WRITES_STOP_MB, WRITES_RESUME_MB = 100, 200
# With less it may fail to save its own state. It then neither answers nor exits.
LEAST_MB = 10


def free_mb(home: Path) -> float:
    """A folder that is gone has no disk to blame."""
    try:
        return shutil.disk_usage(home / "engine").free / MB
    except OSError:
        return float("inf")


def full_disk(home: Path) -> str:
    return f"The disk that holds {home} is full. The search engine needs {WRITES_RESUME_MB} MB free to store anything."


def check_room(home: Path) -> None:
    if free_mb(home) < LEAST_MB:
        raise SilklineError(full_disk(home))
