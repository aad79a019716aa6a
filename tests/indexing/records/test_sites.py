import pytest

from config.sites import CrawlOptions
from indexing.records.site import Site, Sites


def site(url="http://a.test/", **options):
    return Site(CrawlOptions(url=url, **options))


def test_the_longest_prefix_owns_a_url():
    whole, docs = site(), site("http://a.test/docs/index.html")
    owner = Sites([whole, docs]).owner
    assert owner("http://a.test/docs/a") is owner("http://a.test/docs") is docs
    assert owner("http://a.test/docs2") is whole
    assert owner("http://a.test:81/") is owner("http://b.a.test/") is None


@pytest.mark.parametrize(
    ("target", "prefixes"),
    [
        ("https://www.a.test/docs/", ("http://a.test/docs/", "https://www.a.test/docs/")),
        ("http://b.test/docs/", ("http://a.test/docs/",)),
        ("http://a.test:81/docs/", ("http://a.test/docs/",)),
    ],
)
def test_scope_follows_only_www_and_https(target, prefixes):
    assert site("http://a.test/docs/").following("http://a.test/docs/", target).prefixes == prefixes


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("/cal/*", "/cal/2020/1", "/local/cal/1"),
        ("/cal/", "/cal/1", "/calendar"),
        ("*.pdf", "/a/b.pdf?v=1", "/pdf"),
        ("print", "/a/print", "/blueprint"),
        ("?sort=*", "/a?sort=up", "/assort=up"),
        ("/é/*", "/%C3%A9/1", "/e/1"),
    ],
)
def test_globs(glob, inside, outside):
    for path, matches in ((inside, True), (outside, False)):
        assert bool(site(exclude=glob).exclusion(f"http://a.test{path}")) is matches
        assert bool(site(include=glob).exclusion(f"http://a.test{path}")) is not matches
