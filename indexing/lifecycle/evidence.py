"""Whether pages have really gone, or their site is only broken. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from indexing.records.url_state import Status, UrlState

HOLD_ABOVE_PAGES = 10
HOLD_ABOVE_SHARE = 0.2
TEMPORARY_REDIRECTS = (302, 303, 307)


class Ruling(Enum):
    REMOVE = auto()
    HOLD = auto()  # for the operator
    CHECK = auto()  # first see whether the site's other pages still answer


@dataclass(frozen=True)
class Losses:
    """The pages that one site would lose."""

    states: Sequence[UrlState]
    site_size: int
    lost_already: int  # in the same pass, so that a long one cannot lose a site a little at a time
    signs_in: bool

    @property
    def forbidden(self) -> int:
        """Refusals that may only mean that the credentials have lapsed."""
        return sum(state.http_status == 403 for state in self.states) if self.signs_in else 0

    def witnesses(self, healthy: Sequence[UrlState]) -> list[UrlState]:
        """The pages whose answers show that the site works. A start page is often open to anyone."""
        if self.forbidden and self.site_size > 2:
            return [state for state in healthy if state.depth > 0]
        return list(healthy)

    def ruling(self, witnesses: Sequence[UrlState], since: float) -> Ruling:
        count, size = len(self.states) + self.lost_already, self.site_size + self.lost_already
        if count > HOLD_ABOVE_PAGES and count > HOLD_ABOVE_SHARE * size:
            return Ruling.HOLD
        if not witnesses or self.forbidden * 2 > self.site_size:
            return Ruling.HOLD
        return Ruling.REMOVE if any(witness.visited_at >= since for witness in witnesses) else Ruling.CHECK


def is_detour(state: UrlState, end: UrlState | None) -> bool:
    """A temporary redirect to a sign-in or a maintenance page is no evidence that the page has gone."""
    is_temporary = state.status is Status.REDIRECT and state.http_status in TEMPORARY_REDIRECTS
    return is_temporary and not (end and end.status is Status.GONE)
