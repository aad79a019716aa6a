"""What the configuration file gives a site's requests: a session, a CA and a proxy."""

import os
import ssl
from pathlib import Path

from scrapy.crawler import Crawler

from config.credentials import ConfiguredSite
from config.errors import SilklineError
from crawler.http.sessions import Session
from indexing.records.site import site_id


class Credentials:
    """Each method takes a site's entries in the file, its own first."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._sessions: dict[ConfiguredSite, Session] = {}
        self._contexts: dict[Path, ssl.SSLContext] = {}

    def check(self, entries: list[ConfiguredSite]) -> None:
        """Raise for a missing secret, or a bad CA file, before any request is made."""
        self.session(entries)
        self.tls(entries)
        self.proxy(entries)

    def session(self, entries: list[ConfiguredSite]) -> Session | None:
        """The sites inside one that has credentials share its session."""
        for entry in entries:
            if entry.auth:
                if entry not in self._sessions:
                    self._sessions[entry] = Session(self._crawler, site_id(entry.url), entry.url, entry.auth)
                return self._sessions[entry]
        return None

    def tls(self, entries: list[ConfiguredSite]) -> ssl.SSLContext | None:
        ca_file = next((entry.ca_file for entry in entries if entry.ca_file), None)
        if ca_file and ca_file not in self._contexts:
            context = ssl.create_default_context()
            try:
                context.load_verify_locations(ca_file)
            except OSError:
                raise SilklineError(f"{ca_file} is missing, or is not a file of PEM certificates") from None
            self._contexts[ca_file] = context
        return self._contexts[ca_file] if ca_file else None

    def proxy(self, entries: list[ConfiguredSite]) -> str | None:
        for entry in entries:
            if proxy := entry.proxy or os.environ.get(entry.proxy_env):
                return proxy
            if entry.proxy_env:
                raise SilklineError(f"The proxy of {entry.url} needs the environment variable {entry.proxy_env}")
        return None

    def forget(self, identifier: str, entries: list[ConfiguredSite]) -> None:
        """A site's pass is over. Its next reads the secret and the CA file again, and signs in afresh."""
        for entry in entries:
            session = self._sessions.get(entry)
            if session and (session.has_failed or site_id(entry.url) == identifier):
                del self._sessions[entry]
            if entry.ca_file:
                self._contexts.pop(entry.ca_file, None)
