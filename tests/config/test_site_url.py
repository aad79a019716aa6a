import pytest

from config.errors import SilklineError
from config.site_url import site_url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.org/docs/", "https://example.org/docs/"),
        (" HTTP://Example.ORG:80/a/../b#top\n", "http://example.org/b"),
        ("example.org:8443", "https://example.org:8443/"),
        ("example.org:80", "https://example.org:80/"),
        ("//example.org", "https://example.org/"),
        ("wiki:8080/x", "https://wiki:8080/x"),
        ("localhost:8000", "http://localhost:8000/"),
        ("docs.localhost", "http://docs.localhost/"),
        ("192.0.2.7/a", "http://192.0.2.7/a"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("https://localhost", "https://localhost/"),
        ("bücher.example/a b", "https://xn--bcher-kva.example/a%20b"),
        ("example.org/@team?next=http://a.test", "https://example.org/@team?next=http://a.test"),
    ],
)
def test_typed_addresses_are_normalised(typed, url):
    assert site_url(typed) == url


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("ftp://example.org/", "not an http or https address"),
        ("file:///srv/site", "not an http or https address"),
        ("exam ple.org", "space"),
        ("https://exam\tple.org", "space"),
        *[
            (typed, "not a web address")
            for typed in ("", "https://", "./docs", "/srv/site", "2024", "https//a.test", "a.test,b.test")
        ],
    ],
)
def test_bad_addresses_are_refused_with_the_reason(typed, reason):
    with pytest.raises(SilklineError, match=reason):
        site_url(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "https://me:hunter2@a.test/",
        "me:hunter2@a.test",
        "ftp://me:hunter2@a.test",
        "https://me:hunter2/#@a.test",
        "https:///me:hunter2@a.test",
    ],
)
def test_credentials_are_refused_and_never_echoed(typed):
    with pytest.raises(SilklineError, match=r"\*\*\*@a\.test") as refusal:
        site_url(typed)
    assert "hunter2" not in str(refusal.value)
