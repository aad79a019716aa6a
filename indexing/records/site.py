"""Sites, and the rule for which one a URL belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote

from config.credentials import ConfiguredSite
from config.sites import SiteOptions
from indexing.records.recipe import Template
from indexing.urls import digest, folder_of, host_of, normalize, origin, path_of

IMPORTED = "https://imported.invalid/"  # the addresses of documents that have none; the name is reserved


class Source(StrEnum):
    FILE = "configuration file"
    OPERATOR = "operator"
    DISCOVERED = "discovered"
    IMPORT = "import"  # holds the imported documents that share one set of groups


@dataclass(frozen=True)
class Site:
    options: SiteOptions
    source: Source = Source.OPERATOR
    learned_prefixes: tuple[str, ...] = ()  # from the redirects of its URL
    discovered_by: str = ""
    applied_rules: str = ""  # the `Sites.rules` that its stored URLs were last judged by
    template: Template = field(default_factory=Template)
    held: int = 0  # removals that wait for the operator
    paused: bool = False
    signs_in: bool = False  # it stays set when the credentials go, since the pages that they fetched stay

    @property
    def url(self) -> str:
        return _site_url(self.options.url)

    @property
    def id(self) -> str:
        return site_id(self.options.url)

    @property
    def prefixes(self) -> tuple[str, ...]:
        return self.learned_prefixes or (folder_of(self.url),)

    @property
    def is_private(self) -> bool:
        options = self.options
        return bool(options.groups) or (self.signs_in if options.public is None else not options.public)

    @property
    def access(self) -> str:
        """Equal for sites that the same people may see; empty for a public one."""
        return digest("private", *sorted(self.options.groups))[:8] if self.is_private else ""

    @property
    def label(self) -> str:
        if self.source is Source.IMPORT:
            return " ".join(("Documents", *(f"({group})" for group in self.options.groups)))
        return unquote(self.prefixes[-1].partition("://")[2].rstrip("/"))

    def exclusion(self, url: str) -> str:
        """The rule that keeps a URL out, or nothing."""
        for pattern in self.options.exclude:
            if _matches(url, pattern):
                return f"exclude = {pattern}"
        include = self.options.include
        if include and not any(_matches(url, pattern) for pattern in include):
            return f"include = {', '.join(include)}"
        return ""

    def following(self, url: str, target: str) -> "Site":
        """The site once `url` is seen to redirect: to its `www.` or https form, or to itself as a folder."""
        prefixes = self.prefixes
        if _bare_host(url) != _bare_host(target):
            return self
        if path_of(url) == path_of(self.url) and path_of(target) == path_of(url) + "/":
            prefixes = tuple(origin(prefix) + path_of(target) for prefix in prefixes)
        twin = origin(target) + path_of(prefixes[0])
        if target.startswith(twin.rstrip("/")) and twin not in prefixes:
            prefixes = (*prefixes, twin)
        return self if prefixes == self.prefixes else replace(self, learned_prefixes=prefixes)


def configured(site: Site | None, entry: ConfiguredSite) -> Site:
    """The site as the configuration file has it. For a site that it names, the file wins."""
    site = site or Site(entry.stored())
    return replace(site, options=entry.stored(), source=Source.FILE, signs_in=site.signs_in or bool(entry.auth))


@lru_cache(maxsize=100_000)
def site_id(url: str) -> str:
    return digest(_site_url(url))[:16]


@lru_cache(maxsize=100_000)
def _site_url(url: str) -> str:
    return normalize(url) or url


def _bare_host(url: str) -> str:
    return host_of(url).removeprefix("www.")


def _matches(url: str, pattern: str) -> bool:
    """`*` is the only wildcard, since `?` and `[` are common in URLs. A closing slash means the folder."""
    subject = url if re.match("https?://", pattern) else path_of(url)
    glob = unquote(pattern).replace("[", "[[]").replace("?", "[?]")
    if subject is not url and not glob.startswith(("/", "*")):
        glob = f"*{glob}" if glob.startswith("[?]") else f"*/{glob}"
    if glob.endswith("/") and glob != "/":
        glob += "*"
    return any(fnmatchcase(unquote(form), glob) for form in {subject, subject.partition("?")[0]})


class Sites:
    """Every site. A URL belongs to the one with the longest matching prefix."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self._by_id = {site.id: site for site in sites}
        self._by_url = {site.url: site for site in self}
        self._by_host: dict[str, list[tuple[str, Site]]] = defaultdict(list)
        claims = [(prefix, site) for site in self for prefix in site.prefixes]
        for prefix, site in sorted(claims, key=lambda c: (-len(c[0]), c[0] != c[1].url, c[1].url)):
            self._by_host[host_of(prefix)].append((prefix, site))

    def __iter__(self) -> Iterator[Site]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def get(self, identifier: str) -> Site | None:
        return self._by_id.get(identifier)

    def owner(self, url: str) -> Site | None:
        if site := self._by_url.get(url):
            return site
        for prefix, site in self._by_host.get(host_of(url), ()):
            if url.startswith(prefix) or f"{url}/" == prefix:
                return site
        return None

    def crawled(self) -> list[Site]:
        return [site for site in self if site.source is not Source.IMPORT and not site.paused]

    def on_host(self, host: str) -> list[Site]:
        return [site for _, site in self._by_host.get(host, ())]

    def rules(self, site: Site) -> str:
        """Changes whenever one of the site's stored URLs might be judged differently."""
        chosen = site.options.model_dump_json(
            include={"include", "exclude", "depth", "max_pages", "follow_links", "discover_hosts", "render"}
        )
        neighbours = {p for mine in site.prefixes for p, _ in self._by_host[host_of(mine)]}
        return digest(chosen, str(site.signs_in), *sorted(neighbours))
