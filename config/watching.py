"""Noticing that the configuration file has been saved, in a process that runs for long."""

import logging
import os

from config.errors import SilklineError
from config.settings import Settings, load_settings

logger = logging.getLogger(__name__)


class SettingsWatcher:
    def __init__(self) -> None:
        self._version: tuple[int, int] | None = None

    def has_changed(self, settings: Settings) -> bool:
        """Since the last call. At the first, a file that exists has."""
        try:
            status = settings.file.stat()
        except OSError:
            return False
        before, self._version = self._version, (status.st_mtime_ns, status.st_size)
        return self._version != before


def reloaded(old: Settings) -> Settings | None:
    """The file as it is now, with the engine and the prefix that are in use. None if it is not valid."""
    try:
        new = load_settings({**os.environ, "SILKLINE_HOME": str(old.home), "SILKLINE_CONFIG": str(old.file)})
    except SilklineError as error:
        logger.warning("%s. The earlier settings stay in force.", error)
        return None
    return new.model_copy(update={"elasticsearch": old.elasticsearch, "index": old.index})
