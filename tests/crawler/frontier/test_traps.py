import pytest

from crawler.frontier.traps import malformation


@pytest.mark.parametrize(
    ("path", "is_trap"),
    [
        ("/a/b/a/b/a/b/", True),
        ("/a/1/a/2/a/3/a", True),
        ("/?a=1&a=1&a=1", True),
        ("/" + "/".join(map(str, range(25))), True),
        ("/1/1/1/1", False),
        ("/docs/" + "/".join(f"long-chapter-name-{n}" for n in range(20)) + "/docs", False),
    ],
)
def test_malformed_urls(path, is_trap):
    assert bool(malformation(f"http://a.test{path}")) is is_trap
