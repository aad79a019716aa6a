"""What a crawl says of itself: once at its end or, where it has none, after each site's pass."""

from collections.abc import Iterable

from config.logs import logs_are_json, say
from crawler.run.judging import PassOutcome
from crawler.run.report import Result, Tally

MAX_LINES = 30  # of notes, and of problems


class Summary:
    def __init__(self, to_stdout: bool) -> None:
        self._to_stdout = to_stdout
        self.notes: list[str] = []  # of the crawl as a whole
        self._sites: dict[str, tuple[list[str], list[str]]] = {}  # the notes and problems of each one's last pass

    @property
    def problems(self) -> list[str]:
        return _cut(line for _, problems in self._sites.values() for line in problems)

    @property
    def failed_sites(self) -> int:
        return sum(bool(problems) for _, problems in self._sites.values())

    def keep(self, outcome: PassOutcome) -> None:
        self._sites[outcome.ended.site.id] = (outcome.notes, outcome.problems)

    def tell_whole(self, tally: Tally, searchable: int | None) -> None:
        notes = _cut(line for notes, _ in self._sites.values() for line in notes)
        lines = [*tally.lines("stopped" if searchable is None else "finished"), *notes, *self.notes]
        self._tell(lines if searchable is None else [*lines, _searchable(searchable)], tally)

    def tell_pass(self, outcome: PassOutcome, even_if_quiet: bool) -> None:
        site, tally = outcome.ended.site, outcome.ended.tally
        has_news = tally.total(Result.INDEXED) or tally.total(Result.FAILED) or tally.removed
        if has_news or (even_if_quiet and not outcome.problems):
            lines = [
                *tally.lines("paused" if site.paused else "finished"),
                *outcome.notes,
                _searchable(outcome.ended.size, f" of {site.url}"),
            ]
            self._tell(lines, tally, site=site.url)
        for problem in outcome.problems:
            say(problem, site=site.url)

    def _tell(self, lines: list[str], tally: Tally, **fields: object) -> None:
        if self._to_stdout and not logs_are_json():
            print("\n".join(lines), flush=True)
        else:
            say("\n".join(lines), **tally.totals(), **fields)


def _searchable(count: int, whose: str = "") -> str:
    return f"1 page{whose} is searchable." if count == 1 else f"{count:,} pages{whose} are searchable."


def _cut(lines: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(lines))
    if len(distinct) <= MAX_LINES:
        return distinct
    return [*distinct[:MAX_LINES], f"And {len(distinct) - MAX_LINES:,} more, which `silkline status` lists."]
