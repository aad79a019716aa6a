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
    applied_rules: str = ""  # the `Sites.rules_digest` that its stored URLs were last judged by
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
    def scopes(self) -> list[str]:
        return scopes_of(self.prefixes[0])

    @property
    def scope(self) -> str:
        """That of its access rule."""
        return self.scopes[-1]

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


class Sites:
    """Every site. A URL belongs to the one with the longest matching prefix."""

    def __init__(self, sites: Iterable[Site]) -> None:
        self._by_id = {site.id: site for site in sites}
        self._filed: dict[tuple[str, str], list[str]] = {}  # ids, by what they are looked up by
        for site in self:
            for key in _keys(site):
                self._filed.setdefault(key, []).append(site.id)

    def including(self, site: Site) -> "Sites":
        """With one more site, or a newer version of one, without going through the others."""
        sites, old = Sites(()), self.get(site.id)
        sites._by_id, sites._filed = self._by_id | {site.id: site}, dict(self._filed)
        before, after = _keys(old) if old else set(), _keys(site)
        for key in before - after:
            sites._filed[key] = [other for other in self._filed[key] if other != site.id]
        for key in after - before:
            sites._filed[key] = [*self._filed.get(key, ()), site.id]
        return sites

    def __iter__(self) -> Iterator[Site]:
        return iter(self._by_id.values())

    def __len__(self) -> int:
        return len(self._by_id)

    def get(self, identifier: str) -> Site | None:
        return self._by_id.get(identifier)

    def owner(self, url: str) -> Site | None:
        if ("host", host_of(url)) not in self._filed:
            return None
        if own := self._filed.get(("url", url)):
            return self._by_id[own[0]]
        prefix = url if url.endswith("/") else f"{url}/"
        while len(prefix) > len("https://"):
            if claims := self._filed.get(("prefix", prefix)):
                return min(map(self._by_id.__getitem__, claims), key=lambda site: (site.url != prefix, site.url))
            prefix = prefix[: prefix.rindex("/", 0, -1) + 1]
        return None

    def enclosing(self, url: str) -> list[Site]:
        """The sites that a URL lies in, in any of its spellings, nearest first."""
        return [site for scope in reversed(scopes_of(url)) for site in self._found("scope", scope)]

    def relatives(self, site: Site) -> list[Site]:
        """The other sites around it and inside it, between which and it URLs may move."""
        related = (*self.enclosing(site.prefixes[0]), *self._found("within", site.scope))
        return list({other.id: other for other in related if other.id != site.id}.values())

    def signs_in(self, site: Site) -> bool:
        """Whether it is, or ever was, crawled with credentials: its own, or those of a site around it."""
        if site.signs_in or not self._filed.get(("signs in", "")):
            return site.signs_in
        return any(other.signs_in for other in self.enclosing(site.url))

    def crawled(self) -> list[Site]:
        return [site for site in self if site.source is not Source.IMPORT and not site.paused]

    def on_host(self, host: str) -> list[Site]:
        return self._found("host", host)

    def is_named(self, host: str) -> bool:
        """Whether the operator has added a site on this host and port."""
        return bool(self._filed.get(("named", host)))

    def rules_digest(self, site: Site) -> str:
        """Changes whenever one of the site's stored URLs might be judged differently."""
        chosen = site.options.model_dump_json(
            include={"include", "exclude", "depth", "max_pages", "follow_links", "discover_hosts", "render"}
        )
        # Not its own prefixes, or learning its https form would have every page fetched again.
        others = sorted(other.scope for other in self.relatives(site))
        return digest(chosen, str(self.signs_in(site)), *others, *site.options.allow_actions)

    def _found(self, by: str, value: str) -> list[Site]:
        return [self._by_id[identifier] for identifier in self._filed.get((by, value), ())]


def _keys(site: Site) -> set[tuple[str, str]]:
    keys = {("url", site.url), ("scope", site.scope), *(("within", scope) for scope in site.scopes[:-1])}
    for prefix in site.prefixes:
        keys |= {("prefix", prefix), ("host", host_of(prefix))}
        if site.source in (Source.FILE, Source.OPERATOR):
            keys.add(("named", host_of(prefix)))
    return keys | {("signs in", "")} if site.signs_in else keys


# Imported rows are filed under this, so that they can be counted and filtered as a site is.
ROWS = Site(CrawlOptions.model_construct(url=IMPORTED), Source.IMPORT)
