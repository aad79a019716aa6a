"""What came of a site's pass: recording it, and putting it into words."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from crawler.run.report import Result, Tally
from crawler.selection import Selection
from indexing.diagnostics.why import last_word
from indexing.records.host import Backoff
from indexing.records.passes import KEPT_PASSES, History, Pass
from indexing.records.reasons import Failure, Reason
from indexing.records.site import Site, Source
from indexing.store.store import Store
from indexing.urls import host_of
from indexing.wording import failure_words, moment


@dataclass(frozen=True)
class Ended:
    """A pass, as it stood when nothing more was due."""

    site: Site
    tally: Tally
    size: int
    fault: Failure | None  # that cut it short
    blocked: Mapping[str, Backoff]  # the hosts that had its URLs due


@dataclass
class PassOutcome:
    ended: Ended
    cause: Failure | None = None  # why it failed
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def judge(store: Store, selection: Selection, ended: Ended, is_cut_short: bool) -> PassOutcome:
    site, outcome = ended.site, PassOutcome(ended, ended.fault, notes=_notes(ended))
    if ended.fault:
        outcome.problems.append(_left_alone(site.url, ended.fault))
    for host, backoff in ended.blocked.items():
        line = _left_alone(host, backoff.cause, backoff.until if backoff.asked else None)
        is_own = host in map(host_of, site.prefixes)
        (outcome.problems if is_own and selection.is_named(host) else outcome.notes).append(line)
        if is_own and backoff.cause.reason not in (Reason.PAUSE, Reason.LONG_PAUSE):
            outcome.cause = outcome.cause or backoff.cause
    if not (outcome.cause or outcome.problems or is_cut_short or site.source is Source.DISCOVERED):
        outcome.cause, problem = _emptiness(store, selection, ended)
        outcome.problems += filter(None, [problem])
    return outcome


def keep_history(store: Store, tallies: Mapping[str, Tally]) -> None:
    def extended(site: str, history: History | None) -> History:
        this = Pass(time.time(), tallies[site].totals())
        return History(site, (*(history.passes if history else ()), this)[-KEPT_PASSES:])

    store.histories.change_many([site for site, tally in tallies.items() if tally.counts.total()], extended, False)


def _left_alone(what: str, cause: Failure, until: float | None = None) -> str:
    when = f" until {moment(until)}" if until else ""
    return f"{what} was left alone{when}: {failure_words(cause)}. None of its pages were removed."


def _notes(ended: Ended) -> list[str]:
    site, notes = ended.site, []
    if site.held:
        notes.append(
            f"Held: this pass would remove {site.held:,} of the {ended.size:,} pages of {site.url}, so they stay "
            f"searchable. If they have really gone: silkline site confirm {site.url}"
        )
    if ended.tally.shells * 2 > ended.tally.total(Result.INDEXED) and not site.options.render:
        notes.append(
            f"The pages of {site.url} are empty until their scripts run. "
            "Set render = true for it in the configuration file."
        )
    return notes


def _emptiness(store: Store, selection: Selection, ended: Ended) -> tuple[Failure | None, str]:
    site, tally = ended.site, ended.tally
    if ended.size:
        if tally.has_answers or tally.unanswered < ended.size:
            return None, ""
        return Failure(Reason.NOTHING_FETCHED), f"No page of {site.url} could be fetched. None were removed."
    if selection.listed_only:
        start = site.options.sitemaps[0] if site.options.sitemaps else site.url
        words = f"Nothing was indexed from {start}: no sitemap there lists a page that could be indexed."
        return Failure(Reason.NOTHING_INDEXED, cause=Failure(Reason.NOT_LISTED)), words
    end = store.urls.resolved([site.url]).get(site.url)
    if end and store.pages.present([end.url]):  # under another site's name
        return None, ""
    cause = end.failure or Failure(end.reason, end.detail) if end else Failure(Reason.LEADS_OUTSIDE)
    words = f"Nothing was indexed from {site.url}: {last_word(store, selection.sites, site.url)}"
    return Failure(Reason.NOTHING_INDEXED, cause=cause), words
