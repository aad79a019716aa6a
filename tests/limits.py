"""Faults for the relay: the ways in which engines and proxies turn writes away."""

import json
import random

from tests.web import Reply

MEGABYTE = 1024 * 1024


def proxy_limit(most=MEGABYTE):
    refusal = Reply("<h1>413 Request Entity Too Large</h1>", 413, {"Content-Type": "text/html"})
    return lambda asked: refusal if len(asked.body) > most else None


def request_limit(most=MEGABYTE):
    """A 429 for any request that holds a large document."""
    return lambda asked: error(429, "rejected_execution_exception") if _longest_line(asked) > most else None


def operation_limit(most=MEGABYTE):
    """As Elasticsearch does it: a 429 for each item that travels with a large document."""
    return lambda asked: (
        each_item(asked, 429, "es_rejected_execution_exception") if _longest_line(asked) > most else None
    )


def error(status, kind, reason="", **more):
    return _json({"error": {"type": kind, "reason": reason, **more}}, status)


def each_item(asked, status, kind, reason="", **more):
    count = sum(b'{"_index":' in line[:24] for line in asked.body.splitlines())
    item = {"index": {"status": status, "error": {"type": kind, "reason": reason, **more}}}
    return _json({"errors": True, "items": [item] * count}, 200)


def noise(size, seed=0):
    """Bytes that do not compress."""
    return random.Random(seed).randbytes(size)


def _json(body, status):
    return Reply(json.dumps(body), status, {"Content-Type": "application/json"})


def _longest_line(asked):
    return max(map(len, asked.body.split(b"\n")))
