"""The pages that wait for vectors. The queue is not stored: it is what the pages have and the vectors lack."""

from dataclasses import dataclass

from indexing.meaning.model import model_key
from indexing.store.index import all_of
from indexing.store.pages import written_in
from indexing.store.store import Store

RETRY_SECONDS = 3600.0  # after the model could not be had
TROUBLE = "model"


@dataclass(frozen=True)
class Standing:
    pages: int  # in the model's languages
    ready: int
    in_other_languages: int
    is_due: bool
    trouble: str

    @property
    def line(self) -> str:
        if self.trouble:
            return self.trouble
        if self.ready == self.pages and self.is_due:
            return "Some pages have changed, and are not yet searchable by their new meaning."
        others = f" The model does not read the language of {self.in_other_languages:,} more."
        return (
            f"{self.ready:,} of {self.pages:,} pages are searchable by meaning.{others * bool(self.in_other_languages)}"
        )


def standing(store: Store) -> Standing:
    """From sums alone, so that it can be asked every second."""
    settings = store.settings.meaning
    pages, checksum = store.pages.totals(written_in(settings.languages))
    made = store.vectors.totals(model_key(settings))
    is_due = (made.pages, made.complete_pages, made.checksum) != (pages, pages, checksum)
    others = store.pages.count(all_of(but=[written_in(settings.languages)]))
    trouble = store.model_troubles.get(TROUBLE) if is_due else None
    message = trouble.message if trouble and trouble.model == model_key(settings) else ""
    return Standing(pages, min(made.complete_pages, pages), others, is_due, message)


def enrichment_is_due(store: Store, now: float) -> bool:
    if not store.settings.meaning.is_on or not (found := standing(store)).is_due:
        return False
    trouble = store.model_troubles.get(TROUBLE) if found.trouble else None
    return trouble is None or now > trouble.at + RETRY_SECONDS


@dataclass(frozen=True)
class Waiting:
    unbegun: list[str]  # URLs, by PageRank
    unfinished: list[str]  # those too
    orphans: list[str]  # that have vectors, and no page that should


def waiting(store: Store) -> Waiting:
    settings = store.settings.meaning
    made, model = store.vectors.listed(), model_key(settings)
    versions = store.pages.versions(written_in(settings.languages))
    begun = {url: has for url, has in made.items() if (has.version, has.model) == (versions.get(url), model)}
    return Waiting(
        unbegun=[url for url in versions if url not in begun],
        unfinished=[url for url in versions if url not in begun or not begun[url].is_complete],
        orphans=[url for url in made if url not in versions],
    )
