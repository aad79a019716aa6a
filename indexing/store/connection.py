"""The `elasticsearch` client, made to speak to Elasticsearch 8 and 9 and to OpenSearch alike."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

import orjson
from elastic_transport import ApiResponse, HttpHeaders, TlsError, TransportError, Urllib3HttpNode
from elasticsearch import ApiError, Elasticsearch
from elasticsearch.serializer import JsonSerializer

from config.errors import SilklineError
from config.settings import EngineSettings
from config.site_url import hide_credentials

REQUEST_SECONDS = 120
LEAST_PATIENCE = 3.0  # for an index that another command has only just created
BULK_BYTES = 8 * 1024 * 1024
BUSY = (429, 502, 503, 504)
UNREACHABLE, TLS_FAILED, DISK_FULL = "unreachable", "tls_failed", "disk_full"  # our own kinds of error
_DISK_FULL_SIGNS = re.compile(
    r"disk usage exceeded|flood.stage|read-only\W+allow.delete|create-index blocked|no space left|disk quota exceeded",
    re.IGNORECASE,
)
OLDEST = {"Elasticsearch": (8, 0), "OpenSearch": (2, 19)}

logger = logging.getLogger(__name__)


class EngineError(SilklineError):
    def __init__(self, message: str, status: int = 0, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.kind = status, kind

    @property
    def is_disk_full(self) -> bool:
        return self.kind == DISK_FULL

    @property
    def is_outage(self) -> bool:
        """Whether the engine as a whole is away, busy, full or closed to us, so that other work would fail too."""
        kinds = (UNREACHABLE, TLS_FAILED, DISK_FULL, "cluster_block_exception")
        return self.status in (*BUSY, 401) or self.kind in kinds


class DocumentRefused(EngineError):
    """The engine takes other writes, but not this one."""

    def __init__(self, answer: EngineError, size: int) -> None:
        super().__init__(f"{answer} (for one document, of {size:,} bytes)", answer.status, answer.kind)

    @property
    def is_outage(self) -> bool:
        return False

    @property
    def is_too_large(self) -> bool:
        return self.status in (413, 429)


class OrjsonSerializer(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return orjson.dumps(data, default=tuple)

    def json_loads(self, data: bytes) -> Any:
        return orjson.loads(data)


class PortableNode(Urllib3HttpNode):
    """Client 9 sends media types that only Elasticsearch 9 accepts, and rejects any other product."""

    def perform_request(  # type: ignore[override]
        self,
        method: str,
        target: str,
        body: bytes | None = None,
        headers: HttpHeaders | None = None,
        **rest: Any,
    ) -> Any:
        plain = HttpHeaders(headers or {})
        plain["accept"] = "application/json"
        if sent := plain.get("content-type"):
            plain["content-type"] = "application/x-ndjson" if "ndjson" in sent else "application/json"
        response = super().perform_request(method, target, body, plain, **rest)
        response.meta.headers["x-elastic-product"] = "Elasticsearch"
        return response


class Client(Elasticsearch):
    """Waits out an engine that is away or busy, then fails in one plain line."""

    address = ""
    patience = 0.0
    bulk_bytes = BULK_BYTES  # lowered for good when a request turns out to be too large
    on_block: Callable[[str], bool] | None = None  # given an index that refuses writes: is it worth another try?

    def perform_request(self, method: str, path: str, **options: Any) -> ApiResponse[Any]:
        pauses = self.pauses()
        while True:
            try:
                return self.request_once(method, path, **options)
            except EngineError as failure:
                if not self.may_pass(failure) or not self.wait(pauses, failure):
                    raise

    def request_once(self, method: str, path: str, **options: Any) -> ApiResponse[Any]:
        try:
            return super().perform_request(method, path, **options)
        except ApiError as error:
            cause = error.body.get("error") if isinstance(error.body, dict) else error.body
            failure = self.refusal(error.status_code, cause)
        except TransportError as error:
            failure = self._unreachable(error)
        raise failure

    def may_pass(self, failure: EngineError) -> bool:
        return failure.status in BUSY or (failure.kind == UNREACHABLE and self.patience > 0)

    def pauses(self) -> Iterator[float]:
        deadline, pause = time.monotonic() + max(self.patience, LEAST_PATIENCE), 0.05
        while (left := deadline - time.monotonic()) > 0:
            yield min(pause, left)
            pause = min(pause * 2, 3)

    def wait(self, pauses: Iterator[float], failure: EngineError) -> bool:
        if (pause := next(pauses, None)) is None:
            return False
        if 1 < pause < 2 and self.patience:  # once, and not for a hiccup
            logger.warning("%s. Waiting up to %g seconds.", failure, self.patience)
        time.sleep(pause)
        return True

    def refusal(self, status: int, cause: object) -> EngineError:
        details = cause if isinstance(cause, dict) else {}
        details = (details.get("root_cause") or [details])[0]
        kind, reason = details.get("type", ""), " ".join(str(details.get("reason") or "").split())[:300]
        # The sign may lie deep among the causes. A 400 may quote a page or a query, which can say anything.
        if status != 400 and _DISK_FULL_SIGNS.search(str(cause)):
            kind = DISK_FULL
            reason = "its disk is full, so it takes no writes; free some space and run the command again"
        elif status == 413:
            reason = reason or "the request is larger than it, or a proxy in front of it, allows"
        elif status == 401:
            reason = "check SILKLINE_ELASTICSEARCH_API_KEY, or SILKLINE_ELASTICSEARCH_USER and _PASSWORD"
        message = f"The search engine at {self.address} answered {status}: {reason or kind or 'no reason given'}"
        return EngineError(message, status, kind)

    def _unreachable(self, error: TransportError) -> EngineError:
        text = " ".join(map(str, (error, *error.errors)))
        if "CERTIFICATE_VERIFY_FAILED" in text:
            cause = "its certificate is not trusted; name its CA in SILKLINE_ELASTICSEARCH_CA_FILE"
        elif isinstance(error, TlsError):
            cause = "TLS failed; check that it speaks https"
        else:
            known = {"refused": "connection refused", "resolve": "unknown host", "timed out": "timed out"}
            cause = next((words for sign, words in known.items() if sign in text), "no usable answer")
        kind = TLS_FAILED if isinstance(error, TlsError) else UNREACHABLE
        return EngineError(f"Cannot reach the search engine at {self.address}: {cause}", kind=kind)


def connect(settings: EngineSettings) -> Client:
    logging.getLogger("elastic_transport").setLevel(logging.ERROR)
    options: dict[str, Any] = {}
    if settings.api_key:
        options["api_key"] = settings.api_key.get_secret_value()
    if settings.password:
        options["basic_auth"] = (settings.user, settings.password.get_secret_value())
    if settings.ca_file:
        options["ca_certs"] = str(settings.ca_file)
    address = ", ".join(map(hide_credentials, settings.urls))
    try:
        client = Client(
            settings.urls,
            node_class=PortableNode,
            serializer=OrjsonSerializer(),
            request_timeout=REQUEST_SECONDS,
            max_retries=len(settings.urls),
            retry_on_status=(),
            connections_per_node=32,
            **options,
        )
    except (ValueError, OSError) as error:
        raise SilklineError(f"Bad setting for the search engine at {address}: {error}") from None
    client.address = address
    return client


def refuses_strangers(settings: EngineSettings) -> bool:
    anonymous = ",".join(re.sub(r"//[^/]*@", "//", url) for url in settings.urls)
    try:
        with connect(EngineSettings(url=anonymous, ca_file=settings.ca_file)) as client:
            client.perform_request("GET", "/")
    except EngineError as error:
        if error.status in (401, 403):
            return True
        raise
    return False


def server_name(client: Client) -> str:
    """Such as "OpenSearch 3.5.0". Fails for a server that is too old, or is no search engine."""
    try:
        version = client.perform_request("GET", "/", params={"filter_path": "version"}).body["version"]
        product = "OpenSearch" if version.get("distribution") == "opensearch" else "Elasticsearch"
        number = version["number"].partition("-")[0]
        release = tuple(map(int, number.split(".")[:2]))
    except (TypeError, KeyError, ValueError, AttributeError):
        raise EngineError(f"{client.address} is not Elasticsearch or OpenSearch") from None
    if release < OLDEST[product]:
        oldest = ".".join(map(str, OLDEST[product]))
        raise EngineError(f"{client.address} is {product} {number}; Silkline needs {oldest} or newer")
    return f"{product} {number}"
