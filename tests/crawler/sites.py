"""Parts of the sites that the crawler's tests serve."""

from tests.web import Reply, page


def word(number):
    """A different made-up word for each number, since digits alone do not make a page new."""
    return "zo" + "".join("bcdfghklmn"[int(digit)] + "a" for digit in str(number))


def pages(count, folder="/"):
    return {f"{folder}{word(n)}": page(word(n), f"All about {word(n)}.") for n in range(count)}


def sitemap(site, entries):
    """`entries` are paths, or a map from each to the rest of its element."""
    rest = entries if isinstance(entries, dict) else dict.fromkeys(entries, "")
    urls = "".join(f"<url><loc>{site.at(path)}</loc>{more}</url>" for path, more in rest.items())
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'


def tagged(body, tag='"1"'):
    return lambda asked: Reply(
        *(("", 304) if asked.headers.get("If-None-Match") == tag else (body, 200)), {"ETag": tag}
    )


def fetched(site):
    """What was asked for, less the requests that every crawl makes."""
    return [p for p in site.paths() if not p.endswith(("/robots.txt", "/sitemap.xml")) and "404-check" not in p]


def most_at_once(site):
    return max(sum(o.began <= asked.began < o.ended for o in site.log) for asked in site.log)
