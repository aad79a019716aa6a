"""Where a new site's scope ends, given the sites that are known. No I/O."""

from collections.abc import Collection, Iterable

from indexing.records.site import Site, Sites, Source
from indexing.urls import folder_of, scopes_of


def placed(known: Sites, new: Iterable[Site], public: Collection[str] = ()) -> tuple[list[Site], list[Site]]:
    """The new sites, and the known ones that give up their folder to one of them.

    A site covers its URL's folder. But a.org/hr does not take over from a.org/, nor a.org/teams/hr from the rest
    of /teams/: inside another site, such a URL stands for itself and what is under it. So does any page among the
    ids in `public`, or publishing one page would publish its neighbours.
    """
    taken = {site.scope for site in known}
    sites, folders = [], set()
    for site in sorted(new, key=lambda site: (not _names_folder(site), len(site.scope))):
        is_inside = not taken.isdisjoint(scopes_of(site.url))
        if _names_folder(site):
            folders.add(site.scope)
        elif site.scope in taken or (is_inside and (may_be_folder(site) or site.id in public)):
            site = site.narrowed()
        taken.add(site.scope)
        sites.append(site)
    yielding = [site for site in known if site.scope in folders and scopes_of(site.url)[-1] != site.scope]
    return sites, [site.narrowed() for site in yielding]


def home_of(sites: Sites, url: str) -> Site | None:
    """The site that a named URL is a URL of: one that the operator has added, and that follows links."""
    site = sites.owner(url)
    return site if site and site.source in (Source.FILE, Source.OPERATOR) and site.options.follow_links else None


def _names_folder(site: Site) -> bool:
    return site.url == folder_of(site.url)


def may_be_folder(site: Site) -> bool:
    """Whether its URL may be a folder's that lacks the closing slash."""
    name = site.url.removeprefix(folder_of(site.url))
    return bool(name) and "." not in name and "?" not in name
