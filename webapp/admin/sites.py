"""Sites: their state, their rules, and held removals."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from config.errors import SilklineError
from config.sites import SiteOptions
from indexing.access.catalog import read_catalog
from indexing.access.declaring import Declaration, declared
from indexing.access.rules import AccessRules
from indexing.diagnostics.status import overview, site_report
from indexing.jobs.enrichment.queue import standing
from indexing.jobs.sites import editing
from indexing.jobs.sites.adding import add_sites, said
from indexing.lifecycle.exclusions import would_drop
from indexing.lifecycle.settle import Span, held_version, keep_held, settle
from indexing.records.access import AccessRule
from indexing.records.site import Site, Source, site_id
from indexing.wording import last_outcome, readers
from webapp.admin.forms import done, read_form
from webapp.services import services

EDITABLE = (
    "include",
    "exclude",
    "allow_actions",
    "depth",
    "max_pages",
    "delay",
    "category",
    "description",
    "groups",
    "public",
)
blueprint = Blueprint("sites", __name__)


@blueprint.get("")
def overview_page(problem: str = "") -> str:
    store = services().store
    values = {"summary": overview(store), "catalog": read_catalog(store), "problem": problem, **_progress()}
    return render_template("admin/overview.html", **values)


@blueprint.get("/progress")
def progress() -> str:
    return render_template("admin/progress.html", **_progress())


@blueprint.post("/sites")
def add() -> ResponseReturnValue:
    try:
        options = read_form(SiteOptions)
        if services().store.site_records.get(site_id(options.url)):
            raise SilklineError(f"{options.url} is already one of the sites")
        added = add_sites(services().store, [options])
    except SilklineError as error:
        return overview_page(str(error)), 400
    message = "That address is part of this site." if added.urls else "Added."
    return done(f"{message} A running worker starts on it within a few seconds.", ".detail", key=added.sites[0].id)


@blueprint.get("/sites/<key>")
def detail(key: str, **extra: object) -> str:
    store, site = services().store, _site(key)
    catalog = read_catalog(store)
    options = editing.options_of(catalog, site)
    values = {"site": site, "options": options, "version": editing.version_of(options), "last_outcome": last_outcome}
    values |= {"report": site_report(store, site), "readers": readers(catalog.access(site))}
    values["held"] = held_version(store, key) if site.held else ""
    return render_template("admin/site.html", **values | extra)


@blueprint.post("/sites/<key>/rules")
def rules(key: str) -> ResponseReturnValue:
    store, site, version = services().store, _site(key), request.form.get("version")
    try:
        if site.source in (Source.FILE, Source.IMPORT):
            raise SilklineError("This site's rules cannot be changed here")
        options = read_form(SiteOptions, **site.options.model_dump(exclude=set(EDITABLE)))
        if "save" not in request.form:
            editing.check_edit(editing.options_of(read_catalog(store), site), options, version)
            dropped = would_drop(store, store.sites(), replace(site, options=options.for_crawl()))
            return detail(key, options=options, dropped=dropped, new_readers=_readers_if(site, options))
        editing.set_options(store, site, options, version)
    except editing.StaleEdit as error:
        return detail(key, problem=f"{error} These are its rules now."), 409
    except SilklineError as error:
        return detail(key, problem=str(error)), 400
    return done("Saved.", ".detail", key=key)


@blueprint.post("/sites/<key>/<any(pause, resume, recrawl, confirm, reject, remove):action>")
def act(key: str, action: str) -> ResponseReturnValue:
    store, site = services().store, _site(key)
    if (seen := request.form.get("held")) and seen != held_version(store, key):
        return detail(key, problem="Nothing was done: other removals are held than when that page was opened."), 409
    match action:
        case "pause" | "resume":
            store.site_records.change(key, lambda latest: latest and replace(latest, paused=action == "pause"))
            message = "Paused. Its pages stay searchable." if action == "pause" else "Resumed."
        case "recrawl":
            editing.recrawl(store, site)
            start = (
                "Resume the site to have them visited"
                if site.paused
                else "A running worker starts within a few seconds"
            )
            message = f"Every URL is due now. {start}."
        case "confirm":
            message = f"Removed {len(settle(store, read_catalog(store), {key: Span(0)}, confirmed=True).lost):,} pages."
        case "reject":
            message = f"Kept {keep_held(store, key):,} pages. They are judged afresh at their next visit."
        case _:
            return done(f"Removed {site.url} and {editing.remove_site(store, site):,} pages.", ".overview_page")
    return done(message, ".detail", key=key)


def _site(key: str) -> Site:
    return services().store.site_records.get(key) or abort(404, "There is no such site.")


def _readers_if(site: Site, options: SiteOptions) -> str:
    rules = read_catalog(services().store).rules
    rule = rules.get(site.scope) or AccessRule(site.scope)
    rule = replace(rule, access=declared(rule.access, [Declaration(site, said(options))]))
    return readers(AccessRules((*rules, rule)).of_rule(rule))


def _progress() -> dict[str, Any]:
    store = services().store
    meaning = standing(store) if store.settings.meaning.is_on else None
    return {"lines": [row.line for row in store.live_progress()], "meaning": meaning}
