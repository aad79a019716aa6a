"""Calling the WSGI app with a whole request, for a whole answer."""

import io
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIApplication, WSGIEnvironment

Scope = dict[str, Any]  # a request's line, headers and addresses, as ASGI gives them
_ORIGIN = re.compile(rb"^\w+://[^/]*")  # a client may send a whole URL, as it would to a proxy


@dataclass(frozen=True)
class Response:
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


def call(app: WSGIApplication, scope: Scope, body: io.BytesIO, length: int) -> Response:
    status, headers, written = "", list[tuple[str, str]](), list[bytes]()

    def start_response(line: str, fields: list[tuple[str, str]], _: object = None) -> Callable[[bytes], None]:
        nonlocal status, headers
        status, headers = line, fields
        return written.append

    chunks = app(_environ(scope, body, length), start_response)
    try:
        written.extend(chunks)
    finally:
        if hasattr(chunks, "close"):
            chunks.close()
    encoded = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
    return Response(int(status[:3]), encoded, b"".join(written))


def _environ(scope: Scope, body: io.BytesIO, length: int) -> WSGIEnvironment:
    path = _ORIGIN.sub(b"", scope["raw_path"])
    return {
        **_header_variables(scope["headers"]),
        "REQUEST_METHOD": scope["method"],
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote_to_bytes(path).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "CONTENT_LENGTH": str(length),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "SERVER_NAME": scope["server"][0],
        "SERVER_PORT": str(scope["server"][1]),
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": scope["scheme"],
        "wsgi.input": body,
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": True,
        "wsgi.run_once": False,
    }


def _header_variables(headers: list[tuple[bytes, bytes]]) -> dict[str, str]:
    variables: dict[str, str] = {}
    for name, value in headers:
        # X_Forwarded_User would get past a proxy, and become the same variable as X-Forwarded-User.
        if b"_" in name or name in (b"content-length", b"transfer-encoding"):
            continue
        key, text = name.decode("latin-1").upper().replace("-", "_"), value.decode("latin-1")
        if key != "CONTENT_TYPE":
            key = f"HTTP_{key}"
        separator = "; " if key == "HTTP_COOKIE" else ","
        variables[key] = variables[key] + separator + text if key in variables else text
    return variables
