"""The installer process. Its standard output is a pipe: each line is progress, or the cause of failure."""

import asyncio
import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import filelock
import rattler

from silkline.node.install import FAILURE_PREFIX, OPENSEARCH_VERSION, Installation

SPECS = (f"opensearch=={OPENSEARCH_VERSION}", "openjdk=25")
# The rest of Java's dependencies are for windows, fonts, printing and sound.
PACKAGES = {"opensearch", "openjdk", "libcxx", "libgcc", "libstdcxx", "libzlib"}
MODULES = {"analysis-common", "mapper-extras", "reindex", "transport-netty4"}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        _install_once(Installation(Path(sys.argv[1])))
    except Exception as error:
        _report(FAILURE_PREFIX + " ".join(str(error).split()))
        os._exit(1)
    # rattler's threads can crash an orderly shutdown.
    os._exit(0)


def _install_once(installation: Installation) -> None:
    cache = installation.folder.parent
    cache.mkdir(parents=True, exist_ok=True)
    # The lock is held here, as this process may outlive a killed command.
    with filelock.FileLock(cache / "install.lock", mode=0o600):
        if installation.is_complete():
            return
        downloads = cache / "downloads"
        installation.receipt.unlink(missing_ok=True)
        for leftover in (installation.folder, downloads):
            shutil.rmtree(leftover, ignore_errors=True)
        try:
            asyncio.run(_fetch(installation, downloads))
        finally:
            shutil.rmtree(downloads, ignore_errors=True)
        _keep_needed_modules(installation.opensearch / "modules")
        (installation.opensearch / "plugins").mkdir(exist_ok=True)
        installation.mount_point.mkdir()
        _make_readable(installation.folder)
        installation.receipt.touch()


async def _fetch(installation: Installation, downloads: Path) -> None:
    show_bars = sys.stderr.isatty()
    solution = await rattler.solve(
        ["conda-forge"],
        SPECS,
        gateway=rattler.Gateway(cache_dir=downloads / "index", show_progress=show_bars),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    records = [record for record in solution if record.name.normalized in PACKAGES]
    _report(f"Downloading {sum(record.size or 0 for record in records) / 1e6:.0f} MB from conda-forge")
    await rattler.install(
        records,
        installation.folder,
        cache_dir=downloads / "packages",
        show_progress=show_bars,
        reporter=None if show_bars else _PlainProgress(),  # type: ignore[abstract]
    )


class _PlainProgress(rattler.InstallerReporter):
    def on_link_start(self, operation: int, package_name: str) -> int:
        _report(f"Downloaded {package_name}")
        return operation


def _keep_needed_modules(modules: Path) -> None:
    for module in modules.iterdir():
        if module.name not in MODULES:
            shutil.rmtree(module)
    # It asks for the scripting module only to offer it scripted token filters.
    descriptor = modules / "analysis-common" / "plugin-descriptor.properties"
    descriptor.write_text(re.sub(r"(?m)^(extended\.plugins=).*", r"\1", descriptor.read_text()))


def _make_readable(folder: Path) -> None:
    for path in folder.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)


def _report(line: str) -> None:
    with suppress(BrokenPipeError):
        print(line, flush=True)


if __name__ == "__main__":
    main()
