from itertools import pairwise
from threading import Event

from tests.crawler.sites import fetched, most_at_once, pages
from tests.silk import eventually
from tests.web import Reply, hub, page, redirect


def held(count, until):
    return {path: Reply(body, until=until) for path, body in pages(count).items()}


def test_what_a_site_refuses_stays_out(silk, web):
    silk.configure('[crawl]\ncontact = "mailto:ops@example.org"')
    hidden = pages(3)
    first, second, third = hidden
    routes = {
        "/private/a": page("Private"),
        "/private/open": page("Open"),
        "/meta": page("Meta", links=[first], head='<meta name="robots" content="noindex">'),
        "/header": Reply(page("Header"), headers={"X-Robots-Tag": "noindex"}),
        "/others": Reply(page("Others"), headers={"X-Robots-Tag": "otherbot: noindex"}),
        "/nofollow": page("Nofollow", links=[second], head='<meta name="robots" content="nofollow">'),
        "/rel": page("Rel", f'<a rel="nofollow" href="{third}">there</a>'),
        "/detour": redirect("/private/b"),
    }
    rules = "\ufeffUser-agent: *\nDisallow: /private/\nAllow: /private/open\nDisallow: http://other.test/"
    site = web(hub(routes) | hidden | {"/robots.txt": redirect("/rules.txt"), "/rules.txt": rules})
    silk.crawl(site.url)
    assert silk.indexed() == sorted(["/", "/private/open", "/others", "/nofollow", "/rel", first])
    assert not {"/private/a", "/private/b", second, third} & set(site.paths())
    assert "line 2, Disallow: /private/" in silk.why(site.at("/private/a")).reason
    assert "noindex" in silk.why(site.at("/header")).reason
    (agent,) = {asked.headers["User-Agent"] for asked in site.log}
    assert agent.startswith("Silkline/")
    assert "mailto:ops@example.org" in agent
    silk.crawl()
    assert site.paths().count("/robots.txt") == 1


def test_an_unreadable_robots_file_defers_only_its_own_host(silk, web):
    broken = [web(hub(pages(1)) | {"/robots.txt": Reply(status=status)}) for status in (503, 429, 500)]
    silent = web(hub(pages(1)) | {"/robots.txt": Reply(until=Event())})
    closed = web(hub(pages(1)) | {"/robots.txt": Reply(status=403)})
    urls = " ".join(site.url for site in (*broken, silent, closed))
    said = silk.run("crawl", "site", "-a", f"url={urls}", "-s", "DOWNLOAD_TIMEOUT=3", program="scrapy", status=1)
    for site, cause in zip((*broken, silent), ("HTTP 503", "HTTP 429", "HTTP 500", "timeout"), strict=True):
        assert set(site.paths()) == {"/robots.txt"}
        assert f"{site.host} was left alone: robots.txt could not be read: {cause}" in said
    assert len(silk.indexed()) == 2
    assert "HTTP 503" in silk.why(broken[0].url).reason


def test_robots_redirected_to_a_resting_host_ends_the_crawl(silk, web):
    backing_off = web({"*": Reply(status=429, headers={"Retry-After": "3600"})})
    away = Reply(status=301, headers={"Location": backing_off.at("/robots.txt")}, until=Event())
    site = web(hub(pages(1)) | {"/robots.txt": away})
    process = silk.start("crawl", "--delay", "0", site.url, backing_off.url)
    site.wait_for("/robots.txt")
    eventually(lambda: list(silk.store.backoffs.all()))
    away.until.set()
    assert f"{site.host} was left alone" in "".join(process.communicate(timeout=120))
    assert process.returncode == 1
    assert fetched(site) == []
    assert backing_off.paths() == ["/robots.txt"]


def test_two_at_a_time_by_default(silk, web):
    release, is_full = Event(), Event()
    site = web(hub(held(4, release)))
    # While the crawl goes down this chain, at the same pace, it has its chance to send the site a third request.
    chain = web({"/": Reply(page("Chain", links=["/a"]), until=is_full), "/a": page("A", links=["/b"])})
    process = silk.start("crawl", site.url, chain.url)
    site.wait_for_held(2)
    is_full.set()
    chain.wait_for("/b")
    release.set()
    assert process.wait(120) == 0
    assert most_at_once(site) == 2


def test_no_delay_lifts_the_cap_but_not_crawl_delay(silk, web):
    release = Event()
    own = web(hub(held(8, release)))
    careful = web(hub(pages(3)) | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.7"})
    process = silk.start("crawl", "--delay", "0", own.url, careful.url)
    own.wait_for_held(3)
    release.set()
    assert process.wait(120) == 0
    assert min(b.began - a.began for a, b in pairwise(careful.log)) >= 0.7
    assert len(silk.indexed()) == 13


def test_no_host_waits_for_another(silk, web):
    careful = web(hub(pages(1)) | {"/robots.txt": "User-agent: *\nCrawl-delay: 110"})
    rules = Reply(until=Event())
    own = web(hub(pages(3)) | {"/robots.txt": rules})
    process = silk.start("crawl", "--delay", "0", careful.url, own.url)
    careful.wait_for("/robots.txt")
    eventually(lambda: silk.store.robots.get(careful.url.rstrip("/")))  # its pause has begun
    rules.until.set()
    eventually(lambda: len(silk.indexed()) == 4)
    process.kill()
    assert careful.paths() == ["/robots.txt"]


def test_retry_after_is_waited_out_or_remembered(silk, web):
    answers = iter([Reply(status=429, headers={"Retry-After": "2"})])
    brief = web({"/": lambda _: next(answers, page("Back"))})
    long = web({"/": Reply(status=503, headers={"Retry-After": "3600"})})
    assert f"{long.host} was left alone until" in silk.crawl(brief.url, long.url, status=1)
    refused, following = next(pair for pair in pairwise(brief.log) if pair[0].status == 429)
    assert following.began - refused.ended >= 2
    assert silk.indexed() == ["/"]
    long.log.clear()
    silk.crawl("--force", status=1)
    assert long.log == []


def test_retry_after_binds_a_crawl_that_was_waiting_for_the_host(silk, web):
    def refuse(_):
        eventually(lambda: b"Waiting for another process" in b"".join(log.read_bytes() for log in logs))
        return Reply(status=429, headers={"Retry-After": "3600"})

    site, logs = web({"/": refuse}), [silk.home / f"{number}.log" for number in range(2)]
    with logs[0].open("w") as first, logs[1].open("w") as second:
        processes = [silk.start("crawl", site.url, stderr=log) for log in (first, second)]
    assert [process.wait(120) for process in processes] == [1, 1]
    assert site.paths().count("/") == 1
