import gzip
import ssl

import trustme

from tests.crawler.sites import pages
from tests.web import Reply, hub, page, redirect


def serving(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


def test_certificates_are_checked(silk, web, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    silk.env["SSL_CERT_FILE"] = str(tmp_path / "ca.pem")
    good = web(hub(pages(1)), tls=serving(authority.issue_cert("127.0.0.1")))
    misnamed = web(hub(pages(2)), tls=serving(authority.issue_cert("other.test")))
    unknown = web(hub(pages(3)), tls=serving(trustme.CA().issue_cert("127.0.0.1")))
    good.routes["/robots.txt"] = f"Sitemap: http://{good.host}/sitemap.xml"  # a scheme that it does not speak
    said = silk.crawl(good.url, misnamed.url, unknown.url, status=1)
    assert said.count("bad certificate") == 2
    assert misnamed.log == unknown.log == []
    assert len(silk.indexed()) == 2
    assert f"{good.host} was left alone" not in said


def test_a_private_address_is_fetched_only_if_it_was_named(silk, web, tmp_path):
    inner = web({"*": page("Inner")})
    (tmp_path / "local.txt").write_text("Local words")
    by_name = f"http://localhost:{inner.server_port}/"
    routes = {"/away": redirect(inner.at("/a")), "/file": redirect((tmp_path / "local.txt").as_uri())}
    site = web(hub(routes | {"/links": page("Links", links=[inner.url, by_name])}))
    site.routes["/robots.txt"] = f"Sitemap: {inner.at('/s.xml')}\nSitemap: {by_name}s.xml"
    sly = web(hub(pages(1)) | {"/robots.txt": redirect(inner.at("/robots.txt"))})
    silk.configure(f'[[site]]\nurl = "{site.url}"\ndiscover_hosts = 5\n[[site]]\nurl = "{sly.url}"')
    silk.crawl(status=1)
    assert inner.log == []
    assert silk.indexed() == ["/", "/links"]
    for url in (inner.url, by_name):
        assert "private address" in silk.why(url).reason


def test_addresses_are_checked_when_scrapy_runs_without_its_reactor(silk, web):
    inner = web({"*": page("Inner")})
    site = web(hub(pages(1)) | {"/robots.txt": f"Sitemap: {inner.at('/s.xml')}"})
    options = ("-a", f"url={site.url}", "-s", "DOWNLOAD_DELAY=0", "-s", "TWISTED_REACTOR_ENABLED=False")
    silk.run("crawl", "site", *options, program="scrapy")
    assert len(silk.indexed()) == 2
    assert inner.log == []


def test_bombs_and_broken_answers_cost_only_their_own_page(silk, web):
    bomb = gzip.compress(page("Bomb", "Opening words").encode()) + gzip.compress(b" " * 2**24) * 64
    packed = {"Content-Encoding": "gzip"}
    routes = {
        "/bomb": Reply(bomb, headers=packed),
        "/garbled": Reply(b"not gzip", headers=packed),
        "/short": Reply("<p>Cut", headers={"Content-Length": 999, "Connection": "close"}),
        "/picture": Reply(b"\x89PNG\r\n\x1a\n" + bytes(99_999), headers={"Content-Type": "image/png"}),
        "/good": page("Good"),
    }
    site = web(hub(routes) | {"/sitemap.xml": bomb})
    silk.crawl(site.url)
    assert silk.indexed() == ["/", "/bomb", "/good"]
    assert "Only the first" in silk.why(site.at("/bomb")).reason
    assert "broken answer" in silk.why(site.at("/short")).reason
