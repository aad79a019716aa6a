"""Precision and recall of near-duplicate folding, on seeded edited copies of a site's pages.

python -m benchmarks.near_duplicates copies SITE_FOLDER...
python -m benchmarks.near_duplicates look-alikes SITE_FOLDER [PAGES]

Each file of the site is taken to be a page in its own right, so a fold of two of them counts as wrong.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.extraction import copy_of, site_pages
from indexing.content.extract import extract, sample
from indexing.content.html.template import SAMPLE_PAGES, learn_template
from indexing.jobs.ranking.near_duplicates import clusters
from indexing.records.page import Signals
from indexing.records.recipe import Recipe
from indexing.store.pages import Listed, document

PAGES = 150
TEXT = re.compile(r"(?<=>)[^<]+")


def print_view(html, _):
    html = re.sub(r"(?s)<(nav|header|footer)\b.*?</\1>", "", html)
    return html.replace("</title>", " (print view)</title>").replace("</body>", "<p>Printed today.</body>")


def mirror(html, _):
    banner = "<div><a href=/>Campus mirror</a> Synchronised nightly from the original site.</div>"
    return re.sub(r"<body[^>]*>", lambda tag: tag[0] + banner, html).replace("</title>", " | Campus</title>")


def old_version(share):
    def edit(html, chance):
        def reworded(word):
            return f"w{chance.randrange(10**6)}" if chance.random() < share else word[0]

        head, tag, body = html.partition("<body")
        return head + tag + TEXT.sub(lambda text: re.sub(r"(?<![&#\w])\w+", reworded, text[0]), body)

    return edit


EDITS = {
    "print view": print_view,
    "mirror": mirror,
    **{f"{percent}% of words changed": old_version(percent / 100) for percent in (1, 3, 5)},
}


def listed(copy, recipe):
    page = extract(copy, recipe).page
    names = document(page, Signals())["names"]
    return Listed(page.url, page.site, page.stemmer, page.content_hash, (0, 0), page.minhash, names)


def copies(*folders):
    for folder in folders:
        paths, fetched, recipe = site_pages(folder, PAGES)
        originals = [listed(copy, recipe) for copy in fetched]
        for name, edit in EDITS.items():
            chance = random.Random(0)
            edited = [
                copy_of(page.url.replace("site.test", "copy.site.test"), edit(path.read_text(), chance).encode())
                for page, path in zip(originals, paths, strict=True)
            ]
            # A mirror is another site, with a template of its own.
            theirs = Recipe(learn_template(map(sample, edited[:SAMPLE_PAGES]))) if edit is mirror else recipe
            pairs = [(page, listed(copy, theirs)) for page, copy in zip(originals, edited, strict=True)]
            cluster = clusters(page for pair in pairs for page in pair)
            right = sum(cluster[page.url] == cluster[copy.url] for page, copy in pairs)
            folded = sum(size * (size - 1) // 2 for size in Counter(cluster.values()).values())
            long = [cluster[page.url] == cluster[copy.url] for page, copy in pairs if page.minhash]
            print(
                f"{folder}, {name}: precision {right / folded:.3f}  recall {right / len(pairs):.3f}"
                f"  ({sum(long) / len(long):.3f} on the {len(long)} pages long enough to compare)"
            )


def look_alikes(folder, count="2000"):
    """Neighbours in the folder tree, where pages are most alike."""
    paths = sorted(Path(folder).rglob("*.html"))[: int(count)]
    *_, recipe = site_pages(folder, SAMPLE_PAGES)
    pages = [listed(copy_of(f"http://site.test/{p.relative_to(folder)}", p.read_bytes()), recipe) for p in paths]
    cluster, groups = clusters(pages), defaultdict(dict)
    for page in pages:
        groups[cluster[page.url]][page.content_hash] = page.url
    wrong = [list(group.values()) for group in groups.values() if len(group) > 1]
    print(f"{folder}: {sum(len(urls) - 1 for urls in wrong)} of {len(pages)} pages folded under another")
    for urls in wrong[:10]:
        print(" ", *urls[:3])


if __name__ == "__main__":
    {"copies": copies, "look-alikes": look_alikes}[sys.argv[1]](*sys.argv[2:])
