"""Which clients a worker drops, so that slow ones cannot use up its sockets or its memory."""

from asyncio import Transport
from collections import OrderedDict

SILENCE_SECONDS = 60
MAX_HELD_BYTES = 256 * 1024 * 1024


class Clients:
    """Only a client that the worker is waiting for is ever dropped, and never one that waits for the app."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._held: dict[Transport, int] = {}  # bytes of request or answer, for every open connection
        self._total = 0
        self._heard: OrderedDict[Transport, float] = OrderedDict()  # those waited for, the longest silent first

    def add(self, client: Transport, now: float) -> None:
        self._held[client] = 0
        self.wait_for(client, now)
        if len(self._held) > self._capacity:
            self._drop(next(iter(self._heard)))

    def remove(self, client: Transport) -> None:
        self._total -= self._held.pop(client, 0)
        self._heard.pop(client, None)

    def wait_for(self, client: Transport, now: float) -> None:
        """It is the client's turn, to send or to read, and its silence counts from now."""
        if client in self._held:
            self._heard[client] = now
            self._heard.move_to_end(client)

    def work_for(self, client: Transport) -> None:
        self._heard.pop(client, None)

    def hold(self, client: Transport, size: int) -> None:
        """Record the memory that a client takes up. Past the limit, those that take the most go."""
        if client in self._held:
            self._total += size - self._held[client]
            self._held[client] = size
        while self._total > MAX_HELD_BYTES and self._heard:
            largest = max(self._heard, key=self._held.__getitem__)
            if not self._held[largest]:
                break
            self._drop(largest)

    def drop_silent(self, since: float) -> None:
        while self._heard:
            client, heard = next(iter(self._heard.items()))
            if heard > since:
                break
            self._drop(client)

    def __len__(self) -> int:
        return len(self._held)

    def _drop(self, client: Transport) -> None:
        self.remove(client)
        client.abort()
