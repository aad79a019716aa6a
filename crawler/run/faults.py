"""Whose fault an error is, and the sites that are being left alone for theirs."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from config.errors import SilklineError
from crawler.selection import Selection
from indexing.records.passes import Fault
from indexing.records.reasons import Failure, Reason
from indexing.store.connection import EngineError
from indexing.store.store import Store

LONGEST_BACKOFF = 6 * 3600.0
# Trying a password too often could lock its account. Where a site merely gives nothing, its URLs back off.
_FIRST_BACKOFF = {Reason.SETUP: 30.0, Reason.INTERNAL: 60.0, Reason.SIGN_IN_FAILED: 600.0, Reason.LOCKED_OUT: 600.0}
logger = logging.getLogger(__name__)


def stops_everything(error: BaseException) -> bool:
    return isinstance(error, EngineError) and error.is_outage


def failure_of(error: BaseException) -> Failure:
    if isinstance(error, SilklineError):
        return Failure(Reason.SETUP, str(error))
    logger.error("The crawl met a fault in Silkline itself", exc_info=error)
    return Failure(Reason.INTERNAL, type(error).__name__)


def after_pass(fault: Fault | None, site: str, cause: Failure | None, now: float) -> Fault | None:
    if cause is None:
        return None
    fault = replace(fault, cause=cause, passes=fault.passes + 1) if fault else Fault(site, cause, now)
    pause = min(_FIRST_BACKOFF.get(cause.reason, 0) * 2 ** min(fault.passes - 1, 20), LONGEST_BACKOFF)
    return replace(fault, until=now + pause if pause else 0)


class Faults:
    """A worker goes by its own: another may have the secret that it lacks."""

    def __init__(self, store: Store, selection: Selection) -> None:
        self._store, self._selection = store, selection
        self.causes: dict[str, Failure] = {}  # of the sites that are being left alone
        self._until: dict[str, float] = {}  # once their passes have been recorded

    def fail(self, site: str, cause: Failure) -> None:
        self.causes.setdefault(site, cause)
        self._selection.ready.discard(site)

    def is_recorded(self, site: str) -> bool:
        return site in self._until

    def record(self, outcomes: Mapping[str, Failure | None], now: float) -> None:
        faults = self._store.faults.change_many(outcomes, lambda key, old: after_pass(old, key, outcomes[key], now))
        self._until.update({key: fault.until for key, fault in faults.items() if fault and key in self.causes})

    def over(self, now: float) -> list[str]:
        """The sites whose back-offs have run out, or were lifted by the operator."""
        waiting = dict(self._until)
        stored = self._store.faults.get_many(waiting)
        return [site for site, until in waiting.items() if until <= now or site not in stored]

    def lift(self, site: str) -> None:
        self.causes.pop(site, None)
        self._until.pop(site, None)
