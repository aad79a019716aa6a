import json
import urllib.request
from threading import Event

from tests.silk import Silk, free_port
from tests.web import Reply

RSS = """<rss><channel>
<item><title>R1 &lt;script&gt;</title><link>https://rss.test/1</link><description>&lt;b&gt;silk&lt;/b&gt;&lt;script&gt;x&lt;/script&gt;</description></item>
<item><title>Bad</title><link>javascript:alert(1)</link></item>
<item><title>Ours too</title><link>https://own.test/0</link></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom">
<entry><title>A1</title><link rel="self" href="/x"/><link href="https://atom.test/1"/><summary>silk</summary></entry></feed>"""


def peers(**urls):
    return "".join(f'[[peer]]\nname = "{name}"\nurl = "{url}"\n' for name, url in urls.items())


def test_peers_are_merged_by_rank_and_a_bad_one_is_noted_and_left_alone(silk, web):
    silk.load(*({"url": f"https://own.test/{n}", "text": "silk " * (2 - n) + f"own{n}"} for n in range(2)))
    peer = web(
        {
            "/rss?q=silk&n=10": RSS,
            "/atom?q=silk&n=10": ATOM,
            "/slow?q=silk&n=10": Reply(RSS, until=Event()),
            "*": "<html>",
        }
    )
    templates = {name: peer.at(f"/{name}?q={{searchTerms}}&n={{count?}}") for name in ("rss", "atom", "slow", "broken")}
    silk.configure("web.peer_seconds = 2\n" + peers(**templates, away=f"http://127.0.0.1:{free_port()}/"))
    client = silk.client()
    answer = client.get("/api/search?q=silk").json
    assert [(hit["url"], hit["source"]) for hit in answer["results"]] == [
        ("https://own.test/0", None),
        ("https://rss.test/1", "rss"),
        ("https://atom.test/1", "atom"),
        ("https://own.test/1", None),
    ]
    assert answer["results"][1]["snippet"] == "<mark>silk</mark>"
    assert answer["silent_peers"] == {
        "slow": "did not answer in time",
        "broken": "answered with something other than results",
        "away": "could not be reached",
    }
    peer.log.clear()
    shown = client.get("/search?q=silk").text
    assert "From rss" in shown and "R1 &lt;script&gt;" in shown and "is not asked again" in shown
    assert sorted(path[:5] for path in peer.paths()) == ["/atom", "/rss?"]


def test_two_instances_that_name_each_other_do_not_loop(silk, relay, tmp_path_factory):
    other = Silk(tmp_path_factory.mktemp("other"), relay.url)
    try:
        silk.load({"url": "https://one.test/", "text": "silk here"})
        other.load({"url": "https://two.test/", "text": "silk there"})
        (_, first), (_, second) = silk.serve(), other.serve()
        silk.configure("web.peer_seconds = 20\n" + peers(two=second))
        other.configure("web.peer_seconds = 20\n" + peers(one=f"{first}/api/search.atom?q={{searchTerms}}"))
        for url, sources in ((first, [None, "two"]), (second, [None, "one"])):
            answer = json.load(urllib.request.urlopen(f"{url}/api/search?q=silk"))
            assert [hit["source"] for hit in answer["results"]] == sources
            assert answer["silent_peers"] == {}
    finally:
        other.close()
