"""The directory: the operator's categories, or else the sites and their sections."""

from dataclasses import dataclass, field

from indexing.records.page import Page
from indexing.search.retrieval.categories import Category, categories
from indexing.search.visibility.pages import VisiblePages
from indexing.store.index import any_of

TOP_PAGES = 12
_BY_RANK = [{"is_home": "desc"}, {"pagerank": {"order": "desc", "missing": "_last"}}]


@dataclass(frozen=True)
class Branch:
    name: str  # with its parents, as in "Engineering/Runbooks"
    label: str
    description: str
    pages: int
    children: list["Branch"] = field(default_factory=list)


@dataclass(frozen=True)
class CategoryPage:
    branch: Branch
    parents: list[Branch]
    top_pages: list[Page]


def browse(visible: VisiblePages, name: str) -> CategoryPage | None:
    """A category in which the visitor may see nothing does not exist for them."""
    entries = categories(visible)
    name = next((known for known in entries if known.casefold() == name.casefold().strip("/")), name)
    near = {key for key, entry in entries.items() if name in (key, entry.parent)}
    near |= {key for key, entry in entries.items() if entry.parent in near}
    sizes = visible.counts({f"/{key}": any_of(*entries[key].members) for key in near})

    def branch(key: str, levels: int) -> Branch:
        entry = entries.get(key, Category())
        below = (child for child in sorted(near, key=str.casefold) if entries[child].parent == key)
        children = [branch(child, levels - 1) for child in below if levels and sizes[f"/{child}"]]
        size = sizes.get(f"/{key}", sum(child.pages for child in children))
        return Branch(key, key.removeprefix(f"{entry.parent}/"), entry.description, size, children)

    if not name:
        return CategoryPage(branch("", 2), [], [])
    if not sizes.get(f"/{name}"):
        return None
    parents: list[Branch] = []
    key = name
    while key := entries[key].parent:
        parents.insert(0, branch(key, 0))
    hits, _ = visible.hits(any_of(*entries[name].members), size=TOP_PAGES, sort=_BY_RANK, collapse={"field": "cluster"})
    texts = visible.texts(hits)
    return CategoryPage(branch(name, 2), parents, [texts[hit.url].page for hit in hits if hit.url in texts])
