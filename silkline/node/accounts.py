"""Which account the server runs as. It is never root."""

import os
import pwd
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

NOBODY_BY_CONVENTION = 65534


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int

    def can_enter(self, folder: Path) -> bool:
        """Asked of the system, as access lists and security modules count too. For root to call."""
        command = ["/bin/sh", "-c", 'cd "$0"', str(folder)]
        attempt = subprocess.run(command, user=self.uid, group=self.gid, extra_groups=[], env={}, capture_output=True)
        return attempt.returncode == 0

    def take_over(self, folder: Path) -> None:
        """Own a new or copied folder. Its top goes last, so that an interrupted run is repeated."""
        if folder.lstat().st_uid == self.uid:
            return
        for _, folders, files, descriptor in os.fwalk(folder):
            for name in folders + files:
                os.chown(name, self.uid, self.gid, dir_fd=descriptor, follow_symlinks=False)
        os.lchown(folder, self.uid, self.gid)


def is_root() -> bool:
    return os.geteuid() == 0


def for_server(home: Path) -> Account:
    if not is_root():
        return Account(os.geteuid(), os.getegid())
    # Under sudo, a user's index has to stay that user's.
    with suppress(OSError):
        folder = home.stat()
        if folder.st_uid != 0:
            return Account(folder.st_uid, folder.st_gid or _nobody().gid)
    return _nobody()


def _nobody() -> Account:
    try:
        entry = pwd.getpwnam("nobody")
    except KeyError:
        return Account(NOBODY_BY_CONVENTION, NOBODY_BY_CONVENTION)
    return Account(entry.pw_uid, entry.pw_gid)
