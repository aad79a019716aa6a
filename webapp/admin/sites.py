"""Sites: their state, their rules, and held removals."""

from dataclasses import replace

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from config.errors import SilklineError
from config.sites import SiteOptions
from indexing.diagnostics.status import overview, site_report
from indexing.jobs import sites as jobs
from indexing.lifecycle.exclusions import would_drop
from indexing.lifecycle.settle import settle
from indexing.records.site import Site, Source, site_id
from webapp.admin.forms import done, read_form
from webapp.services import services

EDITABLE = (
    "include",
    "exclude",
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
    sites = jobs.sync_sites(store)
    return render_template(
        "admin/overview.html", summary=overview(store), sites=sites, lines=_progress(), problem=problem
    )


@blueprint.get("/progress")
def progress() -> str:
    return render_template("admin/progress.html", lines=_progress())


@blueprint.post("/sites")
def add() -> ResponseReturnValue:
    try:
        options = read_form(SiteOptions)
        if services().store.site_records.get(site_id(options.url)):
            raise SilklineError(f"{options.url} is already one of the sites")
        (site,) = jobs.add_sites(services().store, [options])
    except SilklineError as error:
        return overview_page(str(error)), 400
    return done("Added. A running worker starts on it within a few seconds.", ".detail", key=site.id)


@blueprint.get("/sites/<key>")
def detail(key: str, **extra: object) -> str:
    site = _site(key)
    values = {"site": site, "options": site.options, "report": site_report(services().store, site), **extra}
    return render_template("admin/site.html", **values)


@blueprint.post("/sites/<key>/rules")
def rules(key: str) -> ResponseReturnValue:
    store, site = services().store, _site(key)
    try:
        if site.source in (Source.FILE, Source.IMPORT):
            raise SilklineError("This site's rules cannot be changed here")
        options = read_form(SiteOptions, **site.options.model_dump(exclude=set(EDITABLE)))
        if "save" not in request.form:
            return detail(key, options=options, dropped=would_drop(store, replace(site, options=options)))
        jobs.set_options(store, site, options)
    except SilklineError as error:
        return detail(key, problem=str(error)), 400
    return done("Saved.", ".detail", key=key)


@blueprint.post("/sites/<key>/<any(pause, resume, recrawl, confirm, reject, remove):action>")
def act(key: str, action: str) -> ResponseReturnValue:
    store, site = services().store, _site(key)
    match action:
        case "pause" | "resume":
            store.site_records.change(key, lambda latest: latest and replace(latest, paused=action == "pause"))
            message = "Paused. Its pages stay searchable." if action == "pause" else "Resumed."
        case "recrawl":
            jobs.make_due(store, site)
            message = "Every URL is due now. A running worker starts within a few seconds."
        case "confirm":
            message = f"Removed {settle(store, [key], confirmed=True).removed.total():,} pages."
        case "reject":
            message = f"Kept {jobs.keep_held(store, key):,} pages. They are judged afresh at their next visit."
        case _:
            return done(f"Removed {site.url} and {jobs.remove_site(store, site):,} pages.", ".overview_page")
    return done(message, ".detail", key=key)


def _site(key: str) -> Site:
    return jobs.sync_sites(services().store).get(key) or abort(404, "There is no such site.")


def _progress() -> list[str]:
    return [row.line for row in services().store.live_progress()]
