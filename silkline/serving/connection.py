"""One client's connection. A request gets a thread only once it is whole, and frees it before it is answered."""

import asyncio
import io
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Executor
from typing import Any

from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.workers.gasgi import ASGIWorker

from silkline.serving import wsgi
from silkline.serving.clients import Clients
from webapp.app import MAX_REQUEST_BYTES

MAX_HEAD_BYTES = 1024 * 1024
PIECE_BYTES = 64 * 1024
_HEAD_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n"
    b"A request's line and headers may take 1 MB in all.\n"
)
Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]


class Connection(ASGIProtocol):  # type: ignore[misc]
    def __init__(self, worker: ASGIWorker, clients: Clients, threads: Executor) -> None:
        super().__init__(worker)
        self.app = self._exchange
        self._clients, self._threads, self._loop = clients, threads, asyncio.get_running_loop()
        self._received = 0  # bytes since the last answer
        self._sending = 0  # the size of the answer in hand
        self._has_request = self._is_working = self._has_hung_up = False

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        self._clients.add(transport, self._loop.time())

    def connection_lost(self, error: Exception | None) -> None:
        self._clients.remove(self.transport)
        super().connection_lost(error)

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        if self._received > MAX_HEAD_BYTES and not self._has_request:
            self.transport.write(_HEAD_TOO_LARGE)
            self.transport.close()
            return
        super().data_received(data)
        if not self._is_working:
            self._wait_for_client()
        self._count_memory()

    def eof_received(self) -> bool:
        """A client may close its half after the request, and still wait for the answer."""
        self._has_hung_up = True
        return self._received > 0

    def _wait_for_client(self) -> None:
        self._clients.wait_for(self.transport, self._loop.time())

    def _count_memory(self) -> None:
        self._clients.hold(self.transport, self._received + self._sending)

    async def _exchange(self, scope: wsgi.Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        self._has_request = True
        pieces = _body_pieces(receive)
        try:
            body, length = await _read(pieces, int(dict(scope["headers"]).get(b"content-length", 0)))
            self._is_working = True
            self._clients.work_for(self.transport)
            response = await self._loop.run_in_executor(self._threads, wsgi.call, self.worker.asgi, scope, body, length)
            body.close()
            await self._write(response, send)
            # Closing on the rest of a body that is too large could reset the connection before the refusal is read.
            self._is_working = False
            async for _ in pieces:
                pass
        except ConnectionAbortedError:
            self.transport.close()
        finally:
            self._has_request = self._is_working = False
            self._received = self._sending = 0
            self._count_memory()
            self._wait_for_client()
            if self._has_hung_up:
                self.transport.close()

    async def _write(self, response: wsgi.Response, send: Send) -> None:
        """In pieces, so that a client that reads slowly is not taken for one that has stopped."""
        self._sending = size = len(response.body)
        await send({"type": "http.response.start", "status": response.status, "headers": response.headers})
        for start in range(0, size or 1, PIECE_BYTES):
            self._wait_for_client()
            self._count_memory()
            if self.transport.is_closing():
                raise ConnectionAbortedError
            end = start + PIECE_BYTES
            await send({"type": "http.response.body", "body": response.body[start:end], "more_body": end < size})


async def _body_pieces(receive: Receive) -> AsyncIterator[bytes]:
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        yield message["body"]
        if not message["more_body"]:
            return


async def _read(pieces: AsyncIterator[bytes], declared: int) -> tuple[io.BytesIO, int]:
    """The body and its length. Of one that is too large the app needs only the length, to refuse it."""
    if declared > MAX_REQUEST_BYTES:
        return io.BytesIO(), declared
    body = io.BytesIO()
    async for piece in pieces:
        body.write(piece)
        if body.tell() > MAX_REQUEST_BYTES:
            return io.BytesIO(), body.tell()
    length = body.tell()
    body.seek(0)
    return body, length
