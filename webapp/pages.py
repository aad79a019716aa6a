"""The search pages."""

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from indexing.search.features.topics import topics
from indexing.search.query.request import MAX_RESULTS
from webapp import visitor
from webapp.clicks import tickets
from webapp.searching import answer
from webapp.services import services

PER_SITE = 2
PAGE_SIZES = (10, 20, 50, 100)
blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def home() -> ResponseReturnValue:
    if request.args.get("q"):
        return results()
    visible = visitor.visible_pages()
    sizes = visible.pages_per_site()
    pages = sum(sizes.values())
    return render_template(
        "home.html",
        pages=pages,
        is_empty=not pages,
        sites=[site for site in visible.sites if site.id in sizes],
        crawling=visible.is_being_crawled(),
    )


@blueprint.get("/search")
def results() -> ResponseReturnValue:
    asked = visitor.search_request(per_site=PER_SITE)
    if not asked.q.strip():
        return redirect(url_for("pages.home"))
    found, visible = answer(asked), visitor.visible_pages()
    return render_template(
        "results.html",
        answer=found,
        asked=asked,
        ticket=tickets(found.text),
        last_page=min(-(-found.reachable // asked.size), MAX_RESULTS // asked.size),
        sizes=PAGE_SIZES,
        # With no script to fetch them afterwards, topics are asked for by a link.
        topics=topics(visible, asked) if request.args.get("topics") else None,
        is_empty=not found.total and not visible.pages_per_site(),
        crawling=visible.is_being_crawled(),
        has_dates="published" in visible.snapshot.varied,
    )


@blueprint.get("/search/topics")
def topic_list() -> str:
    asked = visitor.search_request()
    return render_template("topics.html", asked=asked, topics=topics(visitor.visible_pages(), asked))


@blueprint.get("/tips")
def tips() -> str:
    return render_template("tips.html")


@blueprint.get("/theme.css")
def theme() -> Response:
    colour = services().settings.web.colour
    digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
    red, green, blue = ((int(digits[i : i + 2], 16) / 255) ** 2.2 for i in (0, 2, 4))
    ink = "#000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else "#fff"
    css = f":root {{ --brand: {colour}; --on-brand: {ink}; }}\n"
    return Response(css, mimetype="text/css", headers={"Cache-Control": "max-age=3600"})


@blueprint.get("/logo")
def logo() -> Response:
    return send_file(services().settings.web.logo or abort(404))


@blueprint.get("/robots.txt")
def robots() -> Response:
    return Response("User-agent: *\nAllow: /$\nDisallow: /\n", mimetype="text/plain")
