"""Root's last resort, where the server can neither reach the data folder nor be given a private mount.

The index then lives in `SHARED/<name>/engine`. The data folder links to it, and `SHARED/<name>/home`
links back, which tells the original folder from a copy that carries the same link.
"""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

SHARED = Path("/var/lib/silkline")


def relocate(home: Path, say: Callable[[str], None]) -> None:
    engine = home / "engine"
    target = _copy_to_shared(home)
    if engine.is_symlink():
        engine.unlink()
        engine.symlink_to(target)
    else:
        # The old files go only once the link is in place, so an interruption loses nothing.
        discarded = Path(tempfile.mkdtemp(prefix="engine-", dir=home))
        engine.rename(discarded / "engine")
        engine.symlink_to(target)
        shutil.rmtree(discarded)
    say(
        f"The engine does not run as root and cannot reach {home} on this machine, "
        f"so the index is kept in {target}, linked from {engine}"
    )


def separate_from_original(home: Path, say: Callable[[str], None]) -> None:
    """Give a copied data folder an index of its own, and let a moved one keep the one it has."""
    if not _is_relocated(home):
        return
    engine = home / "engine"
    target = engine.resolve()
    if not target.exists():
        raise FileNotFoundError(f"{engine} links to {target}, which is gone; delete the link to start anew")
    backlink = target.with_name("home")
    if backlink.resolve() == home:
        return
    if (backlink / "engine").resolve() == target:
        relocate(home, say)
    else:
        backlink.unlink(missing_ok=True)
        backlink.symlink_to(home)


def _is_relocated(home: Path) -> bool:
    return (home / "engine").resolve().parent.parent == SHARED.resolve()


def _copy_to_shared(home: Path) -> Path:
    if not SHARED.exists():
        SHARED.mkdir(exist_ok=True)
        SHARED.chmod(0o755)
    place = Path(tempfile.mkdtemp(prefix="", dir=SHARED))
    try:
        shutil.copytree(home / "engine", place / "engine", symlinks=True)
    except BaseException:
        shutil.rmtree(place)
        raise
    (place / "engine").chmod(0o700)
    (place / "home").symlink_to(home)
    place.chmod(0o711)
    return place / "engine"
