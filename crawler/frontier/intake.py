"""How much is in the pipelines. Large bodies are counted apart, so that one of them stops no ordinary page."""

import asyncio

MAX_VISITS = 600
MAX_BYTES = 32 * 1024 * 1024  # of each of the two kinds; a larger body goes through alone


class Intake:
    def __init__(self) -> None:
        self.visits = self._bytes = 0
        self._large: dict[str, int] = {}  # by the id of the URL's state
        self._queue, self._freed = asyncio.Lock(), asyncio.Event()

    @property
    def has_room(self) -> bool:
        return self.visits < MAX_VISITS and self._bytes < MAX_BYTES

    async def reserve(self, key: str, size: int) -> None:
        """Wait, in order of arrival, until a large body may be read into memory."""
        self._free(key)  # of an earlier try
        async with self._queue:
            while self._large and sum(self._large.values()) + size > MAX_BYTES:
                self._freed.clear()
                await self._freed.wait()
            self._large[key] = size

    def enter(self, key: str, size: int) -> None:
        self.visits += 1
        if key not in self._large:
            self._bytes += size

    def leave(self, key: str, size: int) -> None:
        self.visits -= 1
        if not self._free(key):
            self._bytes -= size

    def _free(self, key: str) -> bool:
        self._freed.set()
        return self._large.pop(key, None) is not None
