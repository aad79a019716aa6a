import base64
import ssl
import uuid
from urllib.parse import parse_qs, urlsplit

import trustme
import urllib3

from indexing.content.copies import unpack
from indexing.store import schema
from indexing.store.index import Index
from tests.web import Reply, hub, page, redirect

SECRET = "s3cret-passphrase"
PAGES = hub({f"/wiki/{n}": page(f"Page {n}", f"word{n}") for n in range(30)})


def configure(silk, *sites):
    silk.env["SITE_SECRET"] = SECRET
    silk.configure("trust_this_machine = true\n" + "".join(f'[[site]]\nurl = "{u}"\n{more}\n' for u, more in sites))


def stored_text(silk):
    indices = (Index(silk.store.client, schema.alias(silk.store.settings.index, kind)) for kind in schema.Kind)
    copies = silk.store.copies.read(page.url for page in silk.store.pages.listed())
    return str([hit["_source"] for index in indices for hit in index.scan()] + [unpack(copy) for copy in copies])


class Wiki:
    """A form with a hidden field, and sessions that expire after a number of requests."""

    def __init__(self, lifetime, signed_out):
        self.lifetime, self.signed_out, self.password = lifetime, signed_out, SECRET
        self.sessions, self.attempts = {}, 0

    def form(self):
        html = (
            "<title>Sign in</title><form action=/search><input name=q></form><form method=post action=/door>"
            "<input type=hidden name=nonce value=n1><input name=who><input type=password name=pw>"
            "<button name=go value=yes>Enter</button></form>"
        )
        return Reply(html, headers={"Set-Cookie": "pre=1"})

    def __call__(self, asked):
        if asked.path == "/robots.txt":
            return "User-agent: *\nDisallow: /door"
        if asked.method == "POST":
            self.attempts += 1
            wanted = {"nonce": ["n1"], "who": ["crawler"], "pw": [self.password], "go": ["yes"]}
            if parse_qs(asked.body.decode()) != wanted or asked.headers["Cookie"] != "pre=1":
                return self.form()
            self.sessions[session := uuid.uuid4().hex] = self.lifetime
            return Reply(status=303, headers={"Location": "/", "Set-Cookie": f"s={session}; Path=/"})
        if asked.path.startswith("/door"):
            return self.form()
        session = asked.headers.get("Cookie", "").rpartition("s=")[2][:32]
        if self.sessions.get(session, 0) <= 0:
            return self.form() if self.signed_out == "form" else redirect(f"/door?next={asked.path}", 302)
        self.sessions[session] -= 1
        exits = '<a href="/logout?x=1">Bye</a> <a href="/session/end">Sign out</a> <a href="/door">In</a>'
        return PAGES[asked.path] + exits if asked.path in PAGES else None


def form_auth(site):
    return f'auth = {{type = "form", login_url = "{site.at("/door")}", user = "crawler", password_env = "SITE_SECRET"}}'


def test_an_expired_sign_in_is_renewed_and_being_locked_out_removes_nothing(silk, web):
    wikis = [Wiki(20, "redirect"), Wiki(20, "form")]
    sites = [web({"*": wiki}) for wiki in wikis]
    configure(silk, *((site.url, form_auth(site)) for site in sites))
    silk.crawl()
    assert silk.indexed() == sorted([*PAGES] * 2)
    assert all(wiki.attempts >= 2 for wiki in wikis)
    assert not {"/logout?x=1", "/session/end"} & {path for site in sites for path in site.paths()}
    assert silk.client().get("/api/search?q=word3").json["total"] == 0

    for wiki in wikis:
        wiki.password, wiki.attempts = "changed", 0
    output = silk.crawl("--force", status=1)
    assert "could not sign in" in output and SECRET not in output
    assert [wiki.attempts for wiki in wikis] == [1, 1]
    assert silk.indexed() == sorted([*PAGES] * 2)


def test_each_kind_of_secret_goes_to_its_own_origin_alone_and_is_never_stored(silk, web):
    basic = base64.b64encode(f"crawler:{SECRET}".encode()).decode()
    (silk.home / "token").write_text(f"{SECRET}\n")
    kinds = {
        'type = "basic", user = "crawler", password_env = "SITE_SECRET"': ("Authorization", f"Basic {basic}"),
        'type = "bearer", token_file = "token"': ("Authorization", f"Bearer {SECRET}"),
        'type = "cookie", name = "sid", token_env = "SITE_SECRET"': ("Cookie", f"sid={SECRET}"),
        'type = "header", name = "X-Key", token_env = "SITE_SECRET"': ("X-Key", SECRET),
    }
    elsewhere = web({"*": page("Elsewhere", "public")})
    locked = set()

    def guarded(name, value):
        routes = hub({"/echo": page("Echo", f"You sent {value}"), "/away": redirect(elsewhere.at("/landing"))})
        routes["/robots.txt"] = f"Sitemap: {elsewhere.at('/map.xml')}"
        return lambda asked: routes.get(asked.path) if asked.headers[name] == value and not locked else Reply("", 401)

    sites = [(web({"*": guarded(*header)}).url, f"auth = {{{auth}}}") for auth, header in kinds.items()]
    configure(silk, *sites, (elsewhere.url, ""))
    output = silk.run("crawl", "site", "-s", "DOWNLOAD_DELAY=0", "-s", "LOG_LEVEL=DEBUG", program="scrapy")
    assert silk.indexed().count("/echo") == 4
    assert {"/landing", "/map.xml"} <= set(elsewhere.paths())
    for text in (output, stored_text(silk), str([dict(asked.headers) for asked in elsewhere.log])):
        assert SECRET not in text and basic not in text

    locked.add("out")
    silk.crawl("--force", status=1)
    assert silk.indexed().count("/echo") == 4
    # What was fetched with credentials stays private after they are taken out of the file.
    configure(silk, *((url, "") for url, _ in sites))
    silk.crawl("--force", status=1)
    assert silk.indexed().count("/echo") == 4
    assert silk.client().get("/api/search?q=echo").json["total"] == 0
    configure(silk, (sites[0][0], "public = true"))
    assert silk.client().get("/api/search?q=echo").json["total"] == 1


def test_a_missing_secret_is_named(silk, web):
    site = web(PAGES)
    configure(silk, (site.url, 'auth = {type = "bearer", token_env = "NO_SUCH_SECRET"}'))
    assert "NO_SUCH_SECRET" in silk.crawl(status=1)
    assert site.log == []


def test_a_private_ca_and_a_proxy_serve_their_own_sites(silk, web):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(silk.home / "ca.pem")
    secure, behind = web({"/": page("Secure", "alpha")}, tls=context), web({"/": page("Behind", "beta")})

    def forward(asked):
        answer = urllib3.request("GET", behind.at(urlsplit(asked.path).path))
        return Reply(answer.data, answer.status, {"Content-Type": answer.headers["Content-Type"]})

    proxy = web({"*": forward})
    configure(silk, (secure.url, 'ca_file = "ca.pem"'), (behind.url, f'proxy = "{proxy.url}"'))
    silk.crawl()
    assert silk.search("alpha OR beta").total == 2
    assert len(proxy.log) == len(behind.log) and behind.url in proxy.paths()
