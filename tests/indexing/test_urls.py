import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.urls import normalize, origin, path_of, preference

BASE = "http://site.test/docs/page"
PIECES = [*"/.?&=%;@#\\ aé4", "..", "%2e", "%41", ";jsessionid=1", "/(S(a))", "utm_x=1", "//", "http://"]


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("HTTP://Site.TEST:80/a/../b#top", "http://site.test/b"),
        ("\\a\\b", "http://site.test/a/b"),
        ("//bücher.test", "http://xn--bcher-kva.test/"),
        ("/%7euser/%c3%a9%2f", "http://site.test/~user/%C3%A9%2F"),
        ("?s=ni%u011fde", f"{BASE}?s=ni%u011fde"),
        ("?utm_source=a&id=2&fbclid=b", f"{BASE}?id=2"),
        ("?PHPSESSID=abc&sid=0a1b2c3d4e", BASE),
        ("?sid=12&session=keynote", f"{BASE}?sid=12&session=keynote"),
        ("/a;jsessionid=F00?b=1", "http://site.test/a?b=1"),
        ("/(S(abc))", "http://site.test/"),
        ("/a/..;jsessionid=1/b", "http://site.test/b"),
        ("http://user:secret@site.test/", "http://site.test/"),
        *((href, None) for href in ("http://[bad", "mailto:a@b", "file:///a", "ftp://a/", "/" + "a" * 3000)),
    ],
)
def test_normal_forms(href, url):
    assert normalize(href, BASE) == url


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_a_normal_form_is_final_and_whole(href):
    url = normalize(href, BASE)
    assert url is None or normalize(url) == url == origin(url) + path_of(url)


def test_the_plainest_url_is_preferred():
    urls = ["https://a.test/b", "http://a.test/b", "http://a.test/b/index.html", "http://a.test/?b"]
    assert sorted(set(urls), key=preference) == urls
