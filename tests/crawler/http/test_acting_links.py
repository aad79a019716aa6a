"""A crawl with credentials only reads."""

import pytest

from tests.crawler.sites import sitemap
from tests.web import Reply, page, redirect

SECRET = "s3cret-passphrase"
AUTH = 'auth = {type = "bearer", token_env = "SITE_SECRET"}'
BY_URL = ["/items/7/delete", "/x?action=trash&id=7", "/x?csrf_token=9f8e7d6c5b", "/logout", "/admin/users"]
BY_LINK = {
    "/x/1": '<a href="/x/1" data-method="delete">Away with it</a>',
    "/x/2": '<a href="/x/2" onclick="return confirm(\'Sure?\')">Go</a>',
    "/x/3": '<a href="/x/3"><i class="fa fa-trash"></i></a>',
    "/session/end": '<a href="/session/end">Sign out</a>',
    "/x/4": '<a href="/x/4">Löschen</a>',
}
ACTING = {*BY_URL, *BY_LINK}
ABOUT = {"/wiki/Delete": "Delete", "/api/delete.html": "DELETE", "/release-sign-off": "Sign off"}


def application(web, routes=None, folder="/", needs_secret=True):
    """Every link that acts is on the folder's first page, and answers with a page as any other does."""
    commands = " ".join(BY_LINK.values()).replace('href="/', f'href="{folder}')
    links = [(folder + path[1:], text) for path, text in (dict.fromkeys(BY_URL, "more") | ABOUT).items()]
    served = {folder + path[1:]: page(f"Page {path}", f"All about {path}.") for path in (*ACTING, *ABOUT)}
    served |= {folder: page("Home", commands, links), **(routes or {})}

    def answer(asked):
        if needs_secret and asked.headers["Authorization"] != f"Bearer {SECRET}":
            return Reply(status=401)
        return served.get(asked.path)

    site = web({"*": answer})
    site.served = served
    return site


def configure(silk, site, *lines):
    silk.env["SITE_SECRET"] = SECRET
    silk.configure("\n".join(["trust_this_machine = true", "[[site]]", f'url = "{site.url}"', *lines]))


def acted(site):
    return ACTING & set(site.paths())


def test_links_that_act_are_never_requested_and_pages_about_acting_are_indexed(silk, web):
    site = application(web)
    configure(silk, site, AUTH)
    silk.crawl()
    assert acted(site) == set()
    assert silk.indexed() == sorted(["/", *ABOUT])

    silk.crawl("--force")
    assert site.paths().count("/wiki/Delete") == 2
    assert acted(site) == set()

    # A change of rules gives every skipped URL a fresh hearing, and here no link is left to speak against it.
    site.served["/"] = page("Home", links=list(ABOUT))
    for rule, indexed in (('exclude = ["/x/*", "/wiki/*"]', 3), ("depth = 5", 4)):
        configure(silk, site, AUTH, rule)
        silk.crawl("--force")
        assert len(silk.indexed()) == indexed
        assert acted(site) == set()


def test_no_redirect_sitemap_or_canonical_leads_to_a_url_that_acts(silk, web):
    routes = {
        "/moved": redirect("/items/8/delete"),
        "/copy": page("Copy", head='<link rel="canonical" href="/items/9/edit">'),
        "/listed": page("Listed"),
    }
    site = application(web, routes)
    site.served["/sitemap.xml"] = sitemap(site, [*routes, "/items/10/delete", *BY_URL])
    configure(silk, site, AUTH)
    for arguments in ([], ["--force"]):
        silk.crawl(*arguments)
        assert {*routes} <= set(site.paths())
        assert not {*ACTING, "/items/8/delete", "/items/9/edit", "/items/10/delete"} & set(site.paths())
    assert {"/copy", "/listed"} <= set(silk.indexed())


def sitemap_index(url):
    entry = f"<sitemap><loc>{url}</loc></sitemap>"
    return (
        f'<?xml version="1.0"?><sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entry}</sitemapindex>'
    )


@pytest.mark.parametrize("source", ["/", "/sitemap.xml", "/robots.txt", "index"])
def test_no_request_that_starts_a_crawl_leads_to_a_url_that_acts(silk, web, source):
    site = application(web, {source: redirect("/items/7/delete", 302)})
    if source == "index":
        site.served["/sitemap.xml"] = sitemap_index(site.at("/items/7/delete"))
    configure(silk, site, AUTH)
    silk.crawl(status=None)
    assert ("/sitemap.xml" if source == "index" else source) in site.paths()
    assert acted(site) == set()


def test_signing_in_stops_short_of_the_back_office_that_it_lands_in(silk, web):
    def door(asked):
        if asked.method == "POST":
            return redirect("/welcome?token=9f8e7d6c5b", 303)
        return "<form method=post><input name=user><input type=password name=pw></form>"

    def home(asked):
        return page("Home") if asked.headers["Cookie"] == "s=1" else Reply(status=401)

    welcome = Reply(status=302, headers={"Location": "/admin/users", "Set-Cookie": "s=1"})
    site = web({"/": home, "/door": door, "/welcome?token=9f8e7d6c5b": welcome})
    auth = f'type = "form", login_url = "{site.at("/door")}", user = "crawler", password_env = "SITE_SECRET"'
    configure(silk, site, f"auth = {{{auth}}}")
    silk.crawl()
    assert silk.indexed() == ["/"]
    assert acted(site) == set()


def test_links_that_act_are_not_requested_once_a_public_site_gets_credentials(silk, web):
    site = application(web, needs_secret=False)
    configure(silk, site)
    silk.crawl()
    assert acted(site) == ACTING
    site.log.clear()
    configure(silk, site, AUTH)
    silk.crawl("--force")
    assert acted(site) == set()
    assert silk.indexed() == sorted(["/", *ABOUT])


def test_why_names_the_rule_and_the_remedy_and_the_remedy_works(silk, web):
    site = application(web)
    configure(silk, site, AUTH)
    silk.crawl()
    signs = {
        "/items/7/delete": "the action delete",
        "/x?csrf_token=9f8e7d6c5b": "a one-time token (csrf_token)",
        "/admin/users": "an administration page",
        "/x/1": "a link that sends DELETE",
        "/session/end": 'the link text "sign out"',
    }
    for path, sign in signs.items():
        reason = silk.why(site.at(path)).reason
        assert sign in reason
        assert "allow_actions" in reason
    assert "allow_actions" in silk.run("why", site.at("/logout"))

    allowed = {"/admin/users", "/x/2"}
    configure(silk, site, AUTH, 'allow_actions = ["/admin/*", "/x/2"]')
    silk.crawl()
    assert acted(site) == allowed
    assert silk.indexed() == sorted(["/", *ABOUT, *allowed])

    site.log.clear()
    configure(silk, site, AUTH)
    silk.crawl("--force")
    assert acted(site) == set()
    assert silk.indexed() == sorted(["/", *ABOUT])


def test_a_site_with_no_credentials_is_not_affected(silk, web):
    signed_in, public = application(web), application(web, needs_secret=False)
    configure(silk, signed_in, AUTH, "[[site]]", f'url = "{public.url}"')
    silk.crawl()
    assert acted(signed_in) == set()
    assert acted(public) == ACTING


def test_a_site_inside_one_with_credentials_only_reads_too(silk, web):
    site = application(web, {"/": page("Outer", links=["/hr/"])}, folder="/hr/")
    configure(silk, site, AUTH, "[[site]]", f'url = "{site.at("/hr/")}"', 'groups = ["hr"]')
    silk.crawl()
    assert not {f"/hr{path}" for path in ACTING} & set(site.paths())
    assert {"/hr/", "/hr/wiki/Delete"} <= set(silk.indexed())
