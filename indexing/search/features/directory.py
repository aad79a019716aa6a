"""The directory: the operator's categories, or else the sites and their sections."""

from collections import defaultdict
from dataclasses import dataclass, field
from urllib.parse import unquote

from indexing.records.page import Page
from indexing.search.retrieval.matching import NOTHING
from indexing.search.visibility.pages import Corpus
from indexing.store.index import Json, all_of, any_of, term
from indexing.urls import normalize, path_of

TOP_PAGES = 12
MAX_SECTIONS = 60
_BY_RANK = [{"is_home": "desc"}, {"pagerank": {"order": "desc", "missing": "_last"}}]


@dataclass(frozen=True)
class Branch:
    name: str  # with its parents, as in "Engineering/Runbooks"
    label: str
    description: str
    pages: int
    children: list["Branch"] = field(default_factory=list)


@dataclass(frozen=True)
class Shelf:
    branch: Branch
    parents: list[Branch]
    top_pages: list[Page]


@dataclass
class _Entry:
    description: str = ""
    parent: str = ""
    members: list[Json] = field(default_factory=list)


def browse(corpus: Corpus, name: str) -> Shelf | None:
    """A category in which the visitor may see nothing does not exist for them."""
    entries = _categories(corpus) or _sections(corpus)
    name = next((known for known in entries if known.casefold() == name.casefold().strip("/")), name)
    near = {key for key, entry in entries.items() if name in (key, entry.parent)}
    near |= {key for key, entry in entries.items() if entry.parent in near}
    sizes = corpus.counts({f"/{key}": any_of(*entries[key].members) for key in near})

    def branch(key: str, levels: int) -> Branch:
        entry = entries.get(key, _Entry())
        below = (child for child in sorted(near, key=str.casefold) if entries[child].parent == key)
        children = [branch(child, levels - 1) for child in below if levels and sizes[f"/{child}"]]
        size = sizes.get(f"/{key}", sum(child.pages for child in children))
        return Branch(key, key.removeprefix(f"{entry.parent}/"), entry.description, size, children)

    if not name:
        return Shelf(branch("", 2), [], [])
    if not sizes.get(f"/{name}"):
        return None
    parents: list[Branch] = []
    key = name
    while key := entries[key].parent:
        parents.insert(0, branch(key, 0))
    hits, _ = corpus.hits(any_of(*entries[name].members), size=TOP_PAGES, sort=_BY_RANK, collapse={"field": "cluster"})
    texts = corpus.texts(hits)
    return Shelf(branch(name, 2), parents, [texts[hit.url].page for hit in hits if hit.url in texts])


def category_filter(corpus: Corpus, name: str) -> Json:
    """By its whole name, or by its last part."""
    entries, wanted = _categories(corpus) or _sections(corpus), name.casefold().strip("/")
    named = [key for key in entries if key.casefold() == wanted]
    named = named or [key for key in entries if key.casefold().endswith(f"/{wanted}")]
    return any_of(NOTHING, *(member for key in named for member in entries[key].members))


def _categories(corpus: Corpus) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = defaultdict(_Entry)

    def file_under(name: str, members: list[Json], description: str) -> None:
        entries[name].description = description or entries[name].description
        while name:
            entries[name].members += [*members, NOTHING]
            entries[name].parent = name.rpartition("/")[0]
            name = entries[name].parent

    for site in corpus.sites:
        if site.options.category:
            file_under(site.options.category, [term("site", site.id)], site.options.description)
    for category in corpus.snapshot.categories:
        prefixes = [{"prefix": {"url": normalize(url) or url}} for url in category.urls]
        file_under(category.name, prefixes, category.description)
    return dict(entries)


def _sections(corpus: Corpus) -> dict[str, _Entry]:
    folders = {"terms": {"field": "folders", "size": 500}}
    by_site = {"terms": {"field": "site", "size": 1000}, "aggs": {"folders": folders}}
    homes = corpus.texts(corpus.hits(term("is_home", True), size=200)[0]).values()
    titles = {home.page.site: home.page.title for home in homes}
    entries: dict[str, _Entry] = {}
    for row in corpus.search({"match_all": {}}, size=0, aggs={"sites": by_site})["aggregations"]["sites"]["buckets"]:
        if (site := corpus.sites.get(row["key"])) is None:
            continue
        whole, root = term("site", site.id), path_of(site.prefixes[0])
        entries.setdefault(site.label, _Entry(site.options.description or titles.get(site.id, ""))).members.append(
            whole
        )
        inner = [f["key"] for f in row["folders"]["buckets"] if f["doc_count"] > 1 and f["key"].startswith(root)]
        for folder in [folder for folder in inner if folder.count("/") == root.count("/") + 1][:MAX_SECTIONS]:
            name = f"{site.label}/{unquote(folder.removeprefix(root).rstrip('/'))}"
            entries.setdefault(name, _Entry("", site.label, [all_of(whole, term("folders", folder))]))
    return entries
