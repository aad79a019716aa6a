from importlib.util import find_spec

import pytest

from crawler.http.browser import chromium_on_path
from tests.web import page, redirect

HAS_BROWSER = find_spec("scrapy_playwright") and chromium_on_path()
SHELL = "<!doctype html><title>App</title><div id=app></div><script src=/app.js></script>"
SCRIPT = """
fetch(location.pathname == "/" ? "/home.json" : "/inner.json").then(r => r.json())
    .then(html => { document.getElementById("app").innerHTML = html; });
for (const url of ["/private/data", "/detour", "OTHER"]) {
    fetch(url).catch(() => {});
    navigator.sendBeacon(url);
    new Image().src = url;
    document.body.append(Object.assign(document.createElement("iframe"), {src: url}));
    document.head.append(Object.assign(document.createElement("script"), {src: url}));
    document.head.append(Object.assign(document.createElement("link"), {rel: "prefetch", href: url}));
    const whole = new URL(url, location);
    new WebSocket(whole.href.replace("http", "ws"));
    new Worker(URL.createObjectURL(new Blob([`fetch("${whole}")`])));
    window.open(url);
}
"""


@pytest.fixture
def servers(web):
    other = web({"*": page("Elsewhere")})
    routes = {
        "/": SHELL,
        "/inner": SHELL,
        "/robots.txt": "User-agent: *\nDisallow: /private/",
        "/app.js": SCRIPT.replace("OTHER", other.at("/data")),
        "/detour": redirect(other.at("/data")),
        "/home.json": '"<h1>Orb</h1>Built with gossamer. <a href=/inner>Inside</a>"',
        "/inner.json": '"<h1>Hub</h1>A stabilimentum, größer than most."',
    }
    return web(routes), other


def test_the_summary_suggests_rendering_for_empty_shells(silk, servers):
    assert "render = true" in silk.crawl(servers[0].url)


@pytest.mark.skipif(not HAS_BROWSER, reason="needs the render extra, and Chromium on the PATH")
def test_script_built_pages_are_read_under_the_robots_and_address_rules(silk, servers):
    site, other = servers
    silk.configure(f'[[site]]\nurl = "{site.url}"\nrender = true')
    assert "render = true" not in silk.crawl()
    assert (silk.found("gossamer"), silk.found("stabilimentum größer")) == (["/"], ["/inner"])
    assert "/detour" in site.paths()
    assert "/private/data" not in site.paths()
    assert {asked.method for asked in site.log} == {"GET"}
    assert other.paths() == []
