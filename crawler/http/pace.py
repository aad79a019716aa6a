"""How fast one host may be asked."""

from dataclasses import dataclass
from email.utils import parsedate_to_datetime

POLITE_IN_FLIGHT = 2
MAX_WAIT = 120.0  # a host that wants a longer pause is left for a later pass
MAX_RETRY_AFTER = 7 * 86400.0
MAX_PENALTY = 2.0
RETRY_WHILE_TROUBLE_BELOW = 3
GIVE_UP_AT_TROUBLE = 12
_TIMEOUT_TROUBLE = 3


@dataclass(slots=True)
class Pace:
    delay: float
    most_in_flight: int
    crawl_delay: float = 0.0
    in_flight: int = 0
    next_start: float = 0.0
    latency: float = 0.0
    penalty: float = 0.0  # grows while the host says that it is overloaded
    trouble: int = 0  # URLs in a row that it could not serve

    @property
    def limit(self) -> int:
        return 1 if self.crawl_delay or self.penalty else self.most_in_flight

    def obey(self, crawl_delay: float, now: float) -> None:
        self.crawl_delay = crawl_delay
        if crawl_delay <= MAX_WAIT:  # this process, or the one before it, has only just asked
            self.pause_until(now + crawl_delay)

    def pause_until(self, moment: float) -> None:
        self.next_start = max(self.next_start, moment)

    def start(self, now: float) -> None:
        self.in_flight += 1
        self.pause_until(now + max(self.delay, self.latency / 2 if self.delay else 0))

    def finish(self, now: float, took: float) -> None:
        self.in_flight -= 1
        self.latency = took if took > self.latency else (self.latency + took) / 2
        # Counted from the end, the gap that the server sees is never shorter than the one it asked for.
        self.pause_until(now + max(self.delay, self.crawl_delay, self.penalty))

    def served(self) -> None:
        self.trouble = 0
        self.penalty = self.penalty * 0.7 if self.penalty > 0.05 else 0.0

    def struggled(self, first_try: bool, timed_out: bool = False) -> None:
        self.trouble += _TIMEOUT_TROUBLE if timed_out else first_try
        self.penalty = min(max(self.penalty * 1.5, 0.2), MAX_PENALTY)


def retry_after(header: str, now: float) -> float:
    """The seconds that a Retry-After header asks for."""
    try:
        seconds = float(header) if header.strip().isdigit() else parsedate_to_datetime(header).timestamp() - now
    except (ValueError, OverflowError):
        return 0.0
    return min(max(seconds, 0.0), MAX_RETRY_AFTER)
