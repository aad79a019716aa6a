"""The production web server."""

import os
import socket
import time
from typing import Any

from gunicorn.app.base import BaseApplication

from config.errors import SilklineError
from config.logs import say
from indexing.access.accounts import new_setup_token
from indexing.store.store import Store
from silkline.serving.clients import SILENCE_SECONDS
from webapp.app import create_app
from webapp.services import services_of

MAX_HEADER_BYTES = 128 * 1024  # a sign-on proxy's cookies and groups can be long


def check_port(host: str, port: int) -> None:
    try:
        family = socket.getaddrinfo(host, port)[0][0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise SilklineError(f"Cannot serve on {host}:{port}: {cause}. Choose another with --host or --port.") from None


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, store: Store, host: str, port: int) -> None:
        self._store = store
        self._address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self._address,
            "workers": min(os.cpu_count() or 1, 4),
            "worker_class": "silkline.serving.worker.Worker",
            "asgi_loop": "uvloop",
            "keepalive": SILENCE_SECONDS,
            "graceful_timeout": 3,
            "limit_request_line": 0,  # the app refuses a long query by name
            "limit_request_field_size": MAX_HEADER_BYTES,
            "loglevel": "warning",
            "control_socket_disable": True,
            "when_ready": self._announce,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def _announce(self, _: object) -> None:
        base = self._store.settings.web.public_url or f"http://{self._address}/"
        say(f"Search at {base}")
        if token := new_setup_token(self._store, time.time()):
            say(f"To create the first administrator, open {base}admin/setup?token={token}")
        self._store.client.close()

    def load(self) -> Any:
        """Runs once in each worker, after the fork, so that each has connections and threads of its own."""
        app = create_app(Store(self._store.settings))
        services_of(app).watch_settings()
        return app
