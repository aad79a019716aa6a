"""Categories, and the pages that each one holds."""

from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import unquote

from indexing.search.retrieval.matching import NOTHING
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import Json, all_of, any_of, term
from indexing.urls import normalize, path_of

MAX_SECTIONS = 60


@dataclass
class Category:
    description: str = ""
    parent: str = ""
    members: list[Json] = field(default_factory=list)


def categories(visible: VisiblePages) -> dict[str, Category]:
    """The operator's, or else one for each site and each of its top folders."""
    return _named(visible) or _sections(visible)


def category_filter(visible: VisiblePages, name: str) -> Json:
    """By its whole name, or by its last part."""
    entries, wanted = categories(visible), name.casefold().strip("/")
    named = [key for key in entries if key.casefold() == wanted]
    named = named or [key for key in entries if key.casefold().endswith(f"/{wanted}")]
    return any_of(NOTHING, *(member for key in named for member in entries[key].members))


def _named(visible: VisiblePages) -> dict[str, Category]:
    entries: dict[str, Category] = defaultdict(Category)

    def file_under(name: str, members: list[Json], description: str) -> None:
        entries[name].description = description or entries[name].description
        while name:
            entries[name].members += [*members, NOTHING]
            entries[name].parent = name.rpartition("/")[0]
            name = entries[name].parent

    for site in visible.sites:
        if site.options.category:
            file_under(site.options.category, [term("site", site.id)], site.options.description)
    for category in visible.snapshot.categories:
        prefixes = [{"prefix": {"url": normalize(url) or url}} for url in category.urls]
        file_under(category.name, prefixes, category.description)
    return dict(entries)


def _sections(visible: VisiblePages) -> dict[str, Category]:
    folders = {"terms": {"field": "folders", "size": 500}}
    by_site = {"terms": {"field": "site", "size": 1000}, "aggs": {"folders": folders}}
    homes = visible.texts(visible.hits(term("is_home", True), size=200)[0]).values()
    titles = {home.page.site: home.page.title for home in homes}
    entries: dict[str, Category] = {}
    for row in visible.search({"match_all": {}}, size=0, aggs={"sites": by_site})["aggregations"]["sites"]["buckets"]:
        if (site := visible.sites.get(row["key"])) is None:
            continue
        whole, root = term("site", site.id), path_of(site.prefixes[0])
        entries.setdefault(site.label, Category(site.options.description or titles.get(site.id, ""))).members.append(
            whole
        )
        inner = [f["key"] for f in row["folders"]["buckets"] if f["doc_count"] > 1 and f["key"].startswith(root)]
        for folder in [folder for folder in inner if folder.count("/") == root.count("/") + 1][:MAX_SECTIONS]:
            name = f"{site.label}/{unquote(folder.removeprefix(root).rstrip('/'))}"
            entries.setdefault(name, Category("", site.label, [all_of(whole, term("folders", folder))]))
    return entries
