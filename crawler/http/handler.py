"""The download handler. It checks the address that each socket is about to connect to.

Scrapy's own handlers offer a hook only at name lookup, and drop a body that is over the limit where we
want its first part.
"""

import errno
import socket
import ssl
import tempfile
from contextlib import nullcontext
from typing import Any

import aiohttp
import yarl
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response

from crawler.http.addresses import is_public
from crawler.http.errors import FetchFailed, Interrupted
from indexing.content.copies import MAX_HTML_BYTES
from indexing.lifecycle.outcomes import Verdict
from indexing.records.reasons import Reason
from indexing.records.url_state import Status

TRUNCATED = "truncated"
NAMED, CONTACT, RESERVE, UNTIL_CLOSED = "is_named", "contact", "reserve", "until_closed"  # in a request's meta
LARGE_BODY = 1024 * 1024
PRIVATE = "private address that was not named"
CONNECT_SECONDS = 15
SILENCE_SECONDS = 30
_SNIFF_BYTES = 2048
_MEDIA = ("image/", "video/", "audio/", "font/")


class PrivateAddress(OSError):
    pass


def public_socket(address: Any) -> socket.socket:
    family, kind, protocol, _, (ip, *_) = address
    if not is_public(ip):
        raise PrivateAddress(0, PRIVATE)
    return socket.socket(family, kind, protocol)


class GuardedDownloadHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._most_bytes = crawler.settings.getint("DOWNLOAD_MAXSIZE") or 2**62
        self._verify = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        total = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        timeout = aiohttp.ClientTimeout(total, sock_connect=CONNECT_SECONDS, sock_read=SILENCE_SECONDS)
        # Two pools, so that a connection opened for a named host is never reused for any other.
        self._named, self._others = (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, socket_factory=factory),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=timeout,
                read_bufsize=1 << 18,
                max_field_size=1 << 16,
            )
            for factory in (None, public_socket)
        )

    async def download_request(self, request: Request) -> Response:
        try:
            async with request.meta.get(UNTIL_CLOSED, nullcontext)():
                return await self._download(request)
        except TimeoutError:
            raise FetchFailed(Reason.TIMEOUT) from None
        except aiohttp.ClientConnectorCertificateError as error:
            cause = getattr(error.certificate_error, "verify_message", "")
            raise FetchFailed(Reason.BAD_CERTIFICATE, cause) from None
        except (aiohttp.ClientSSLError, ssl.SSLError):
            raise FetchFailed(Reason.TLS) from None
        except (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError):
            raise FetchFailed(Reason.PROXY) from None
        except aiohttp.ClientConnectorDNSError:
            raise FetchFailed(Reason.DNS, worth_retrying=True) from None
        except aiohttp.ClientConnectorError as error:
            if PRIVATE in str(error.os_error):
                raise Interrupted(Verdict(Status.REFUSED, Reason.PRIVATE_ADDRESS)) from None
            refused = isinstance(error.os_error, ConnectionRefusedError)
            raise FetchFailed(
                Reason.CONNECTION_REFUSED if refused else Reason.NO_CONNECTION, worth_retrying=True
            ) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError) as error:
            if getattr(error, "errno", None) == errno.ENOSPC:
                raise FetchFailed(Reason.OTHER, f"the disk that holds {tempfile.gettempdir()} is full") from None
            raise FetchFailed(Reason.BROKEN_ANSWER, worth_retrying=True) from None
        except ValueError:
            raise FetchFailed(Reason.UNUSABLE_URL) from None

    async def _download(self, request: Request) -> Response:
        session = self._named if request.meta.get(NAMED) else self._others
        headers = [(name.decode(), v.decode()) for name, values in request.headers.items() for v in values]
        if contact := request.meta.get(CONTACT):
            headers = [(name, f"{v} (+{contact})" if name == "User-Agent" else v) for name, v in headers]
        with tempfile.SpooledTemporaryFile(LARGE_BODY) as body:
            async with session.request(
                request.method,
                yarl.URL(request.url, encoded=True),
                headers=headers,
                data=request.body or None,
                allow_redirects=False,
                ssl=request.meta.get("tls") or self._verify,
                # A proxy looks names up by itself, out of the guard's sight, so only named hosts go through one.
                proxy=request.meta.get("site_proxy") if session is self._named else None,
            ) as answer:
                limit = request.meta.get("download_maxsize") or self._limit(answer.content_type, request)
                size = 0
                while size <= limit and (chunk := await answer.content.readany()):  # already decompressed
                    size += body.write(chunk)
            # A large body waits on disk until the pipelines have room for it, and so holds up no other download.
            if size > LARGE_BODY and RESERVE in request.meta:
                await request.meta[RESERVE](size)
            body.seek(0)
            received = Headers([(name, value) for name, value in answer.raw_headers])
            return Response(
                request.url, answer.status, received, body.read(min(size, limit)), [TRUNCATED] if size > limit else None
            )

    def _limit(self, content_type: str, request: Request) -> int:
        if content_type.startswith(_MEDIA):
            return _SNIFF_BYTES
        is_page = content_type == "text/html" and not request.meta.get("is_listing")
        return min(MAX_HTML_BYTES, self._most_bytes) if is_page else self._most_bytes

    async def close(self) -> None:
        await self._named.close()
        await self._others.close()
