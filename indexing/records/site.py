"""Sites, and the rule for which one a URL belongs to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from urllib.parse import unquote

from config.sites import CrawlOptions
from indexing.records.recipe import Template
from indexing.urls import digest, folder_of, host_of, normalize, origin, path_of, scopes_of

IMPORTED = "https://imported.invalid/"  # the addresses of rows that have none; the name is reserved


class Source(StrEnum):
    FILE = "configuration file"
    OPERATOR = "operator"
    DISCOVERED = "discovered"
    IMPORT = "import"  # only for ROWS


@dataclass(frozen=True)
class Site:
    """The scope of a crawl. Who may read its pages is a matter for access rules."""

    options: CrawlOptions
    source: Source = Source.OPERATOR
    own_prefixes: tuple[str, ...] = ()  # where they are not just its URL's folder
    discovered_by: str = ""
    applied_rules: str = ""  # the `Sites.rules` that its stored URLs were last judged by
    template: Template = field(default_factory=Template)
    held: int = 0  # removals that wait for the operator
    paused: bool = False
    signs_in: bool = False  # it stays set when the credentials go, since the pages that they fetched stay
    links_vetted: bool = False  # its stored URLs say whether the links to them act

    @cached_property
    def url(self) -> str:
        return _site_url(self.options.url)

    @cached_property
    def id(self) -> str:
        return site_id(self.options.url)

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        return self.own_prefixes or (folder_of(self.url),)

    @cached_property
    def scope(self) -> str:
        """That of its access rule."""
        return scopes_of(self.prefixes[0])[-1]

    @property
    def label(self) -> str:
        if self.source is Source.IMPORT:
            return "Documents"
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

    def allows_action(self, url: str) -> bool:
        return any(_matches(url, pattern) for pattern in self.options.allow_actions)

    def narrowed(self) -> "Site":
        """The site as its URL and what is under that, and not the whole folder that the URL is in."""
        return replace(self, own_prefixes=(f"{self.url}/",))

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
        return self if prefixes == self.prefixes else replace(self, own_prefixes=prefixes)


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


def _precedence(claim: tuple[str, Site]) -> tuple[int, bool, str]:
    prefix, site = claim
    return -len(prefix), prefix != site.url, site.url


class Sites:
    """Every site. A URL belongs to the one with the longest matching prefix."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self._by_id = {site.id: site for site in sites}
        self._by_url: dict[str, Site] = {}
        self._by_scope: dict[str, list[Site]] = {}
        self._by_host: dict[str, list[tuple[str, Site]]] = {}
        for site in self:
            self._file(site)

    def including(self, site: Site) -> "Sites":
        """With one more site, or a newer version of one, at a cost that does not grow much with their number."""
        sites = Sites(())
        sites._by_id, sites._by_url = self._by_id | {site.id: site}, dict(self._by_url)
        sites._by_scope, sites._by_host = dict(self._by_scope), dict(self._by_host)
        if old := self.get(site.id):
            sites._by_scope[old.scope] = [other for other in self._by_scope[old.scope] if other is not old]
            for host in map(host_of, old.prefixes):
                sites._by_host[host] = [claim for claim in self._by_host[host] if claim[1] is not old]
        sites._file(site)
        return sites

    def _file(self, site: Site) -> None:
        """It makes new lists, since another `Sites` may share the old ones."""
        self._by_url[site.url] = site
        self._by_scope[site.scope] = [*self._by_scope.get(site.scope, ()), site]
        for prefix in site.prefixes:
            claims = [*self._by_host.get(host_of(prefix), ()), (prefix, site)]
            self._by_host[host_of(prefix)] = sorted(claims, key=_precedence) if len(claims) > 1 else claims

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

    def enclosing(self, url: str) -> list[Site]:
        """The sites that a URL lies in, in any of its spellings, nearest first."""
        return [site for scope in reversed(scopes_of(url)) for site in self._by_scope.get(scope, ())]

    def signs_in(self, site: Site) -> bool:
        """Whether it is, or ever was, crawled with credentials: its own, or those of a site around it."""
        return site.signs_in or any(other.signs_in for other in self.enclosing(site.url))

    def crawled(self) -> list[Site]:
        return [site for site in self if site.source is not Source.IMPORT and not site.paused]

    def on_host(self, host: str) -> list[Site]:
        return [site for _, site in self._by_host.get(host, ())]

    def rules(self, site: Site) -> str:
        """Changes whenever one of the site's stored URLs might be judged differently."""
        chosen = site.options.model_dump_json(
            include={"include", "exclude", "depth", "max_pages", "follow_links", "discover_hosts", "render"}
        )
        neighbours = {p for mine in site.prefixes for p, _ in self._by_host.get(host_of(mine), ())}
        return digest(chosen, str(self.signs_in(site)), *sorted(neighbours), *site.options.allow_actions)


# Imported rows are filed under this, so that they can be counted and filtered as a site is.
ROWS = Site(CrawlOptions.model_construct(url=IMPORTED), Source.IMPORT)
