"""When to start something again that has stopped, and what to say about it."""

from config.logs import say

RAN_WELL_SECONDS = 60.0


class Restarts:
    """The first comes at once. The next waits a second, and each after that twice as long."""

    def __init__(self, longest: float = 60.0) -> None:
        self.next_at = 0.0
        self._pause, self._longest = 0.0, longest
        self._said: set[str] = set()

    def failed(self, now: float) -> None:
        self.next_at = now + self._pause
        self._pause = min(max(1.0, 2 * self._pause), self._longest)

    def died(self, started: float, now: float) -> None:
        if now - started >= RAN_WELL_SECONDS:
            self.reset()
        self.failed(now)

    def postpone(self, until: float) -> None:
        self.next_at = max(self.next_at, until)

    def reset(self) -> None:
        self.next_at = self._pause = 0.0
        self._said.clear()

    def say_once(self, line: str) -> None:
        if line not in self._said:
            self._said.add(line)
            say(line)
