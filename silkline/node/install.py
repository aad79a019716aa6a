"""Where OpenSearch is installed, and getting it there once."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from config.errors import SilklineError
from silkline.node import accounts

OPENSEARCH_VERSION = "3.5.0"
# Raise it when `download` leaves something different behind.
LAYOUT = 1
# The server's account cannot read root's own cache folder.
ROOT_CACHE = Path("/var/cache/silkline")
FAILURE_PREFIX = "failed: "


@dataclass(frozen=True)
class Installation:
    folder: Path

    @property
    def java(self) -> Path:
        return self.folder / "lib" / "jvm" / "bin" / "java"

    @property
    def opensearch(self) -> Path:
        return self.folder / "libexec" / "opensearch"

    @property
    def mount_point(self) -> Path:
        return self.folder / "engine"

    @property
    def receipt(self) -> Path:
        """Written last: a folder without it is an interrupted install."""
        return self.folder / "installed"

    def is_complete(self) -> bool:
        return self.receipt.exists() and self.java.exists()


def cache_folder() -> Path:
    return ROOT_CACHE if accounts.is_root() else platformdirs.user_cache_path("silkline").resolve()


def ensure(say: Callable[[str], None]) -> Installation:
    installation = Installation(cache_folder() / f"opensearch-{OPENSEARCH_VERSION}-{LAYOUT}")
    if installation.is_complete():
        return installation
    say(f"Installing OpenSearch {OPENSEARCH_VERSION} and Java into {installation.folder} (first run only)")
    cause = "the installer was interrupted"
    # In a child, because rattler can crash the interpreter as it exits. So only the receipt counts.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "silkline.node.download", str(installation.folder)],
        env=_environment_with_this_package(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        umask=0o022,
    ) as installer:
        try:
            for line in installer.stdout or ():
                if line.startswith(FAILURE_PREFIX):
                    cause = line.removeprefix(FAILURE_PREFIX).strip()
                else:
                    say(line.rstrip())
        except BaseException:
            installer.kill()
            raise
    if not installation.is_complete():
        raise SilklineError(f"Cannot install the local engine: {cause}")
    return installation


def _environment_with_this_package() -> dict[str, str]:
    # `scrapy crawl` runs from a checkout that need not be installed.
    folders = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, folders))}
