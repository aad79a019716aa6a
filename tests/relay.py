"""A relay in front of the real engine. It checks each request against Elastic's specification."""

import urllib3

from tests import specification
from tests.web import Reply, Web


class Relay:
    def __init__(self, engine_url):
        self._engine_url = engine_url.rstrip("/")
        self._pool = urllib3.PoolManager(maxsize=16)
        self._checking = specification.available()
        self.server = Web({"*": self.forward})
        self.url = self.server.url.rstrip("/")
        self.fault = None  # a function of the request; a Reply that it returns stands in for the engine's

    def forward(self, asked):
        if self.fault and (reply := self.fault(asked)):
            return reply
        headers = {name: value for name, value in asked.headers.items() if name.lower() != "host"}
        url = self._engine_url + asked.path
        answer = self._pool.request(asked.method, url, body=asked.body or None, headers=headers, retries=False)
        return Reply(answer.data, answer.status, {"Content-Type": answer.headers.get("Content-Type", "")})

    def violations(self):
        """Of the requests since the last call."""
        asked, self.server.log = self.server.log, []
        checked = asked if self._checking else ()
        return [line for one in checked for line in specification.violations(one.method, one.path, one.body)]
