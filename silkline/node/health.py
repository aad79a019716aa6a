"""Waiting for a server to be ready, and explaining one that never was."""

import http.client
import json
import re
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from config.errors import SilklineError
from silkline.node import disk
from silkline.node.processes import Server

ANSWER_SECONDS = 180
POLL_SECONDS = 0.05
# Recovery pauses between shards, so one idle answer does not show that it is over.
IDLE_ANSWERS = 20
RECOVERY_COUNTERS = ("initializing_shards", "number_of_in_flight_fetch", "number_of_pending_tasks")
EXCEPTION_LINE = re.compile(
    r'^(?:Caused by: |Likely root cause: |Exception in thread ".*?" )?([\w.$]+(?:Exception|Error)\b.*)', re.M
)


def never() -> bool:
    return False


def log_path(home: Path) -> Path:
    return home / "engine" / "logs" / "engine.log"


def is_ready(server: Server) -> bool:
    health = _cluster_health(server)
    return health is not None and health["status"] != "red"


def wait_until_ready(
    server: Server, home: Path, say: Callable[[str], None], is_cancelled: Callable[[], bool] = never
) -> bool:
    """True once the primary shards are recovered, however long that takes; False if the server exits."""
    last_answer = time.monotonic()
    idle_answers = 0
    while server.is_alive():
        health = _cluster_health(server)
        if health and health["status"] != "red":
            return True
        disk.check_room(home)
        if is_cancelled():
            raise SilklineError("The start of the local engine was cancelled")
        if health:
            last_answer = time.monotonic()
            is_idle = health["unassigned_shards"] and not any(health[name] for name in RECOVERY_COUNTERS)
            idle_answers = idle_answers + 1 if is_idle else 0
            if idle_answers == IDLE_ANSWERS:
                # Refusing would also lock the operator out of the commands that repair it.
                say(f"Some of the local engine's indices could not be opened; see {log_path(home)}")
                return True
        elif time.monotonic() - last_answer > ANSWER_SECONDS:
            raise SilklineError(f"The local engine (process {server.pid}) does not answer; see {log_path(home)}")
        time.sleep(POLL_SECONDS)
    return False


def explain_exit(home: Path) -> str:
    """The innermost exception that the last server printed, or else its last words."""
    console = log_path(home).with_name("console.log")
    output = console.read_text(errors="replace")
    lines = [line for line in output.splitlines() if line and not line.startswith(("WARNING", "\t"))]
    cause = (EXCEPTION_LINE.findall(output) or lines or ["it was killed, perhaps for lack of memory"])[-1]
    return f"{cause.strip()[:300]}; see {console}"


def _cluster_health(server: Server) -> dict[str, Any] | None:
    # Unlike urllib, http.client ignores proxy variables.
    with closing(http.client.HTTPConnection("127.0.0.1", server.marker.port, timeout=5)) as connection:
        try:
            connection.request("GET", "/_cluster/health?local=true")
            health = json.load(connection.getresponse())
        except (OSError, ValueError, http.client.HTTPException):
            return None
    is_ours = isinstance(health, dict) and health.get("cluster_name") == server.marker.cluster_name
    return health if is_ours else None
