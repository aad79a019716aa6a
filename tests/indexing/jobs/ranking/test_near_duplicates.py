import pytest

from indexing.content.fingerprints import minhash
from indexing.jobs.ranking.near_duplicates import clusters
from indexing.store.pages import Listed
from tests.indexing.content.pages import prose

TEXT = prose("shared", 400)


def groups(*pages):
    """How many clusters these (names, text) pairs make."""
    listed = [
        Listed(f"http://site.test/{number}", "site", "en", str(number), (0, 0), minhash(text, "en"), names)
        for number, (names, text) in enumerate(pages)
    ]
    return len(set(clusters(listed).values()))


@pytest.mark.parametrize("names", ["Orb 2.1\nOther", "Print: Orb", "Campus\nOrb", "Orb | Guild (print view)"])
def test_a_copy_folds_under_a_like_name(names):
    assert groups(("Orb\nOrb", TEXT), (names, f"{TEXT} printed")) == 1


@pytest.mark.parametrize(("every", "count"), [(25, 1), (4, 2)])
def test_folding_depends_on_how_many_words_changed(every, count):
    edited = " ".join("other" if n % every == 0 else word for n, word in enumerate(TEXT.split()))
    assert groups(("Orb", TEXT), ("Orb", edited)) == count


def test_a_heading_that_opens_many_pages_does_not_fold_them():
    assert groups(*((f"{name}\nOverview", f"{TEXT} {name}") for name in ("Orb", "Sheet", "Funnel", "Tube"))) == 4


def test_short_pages_do_not_fold():
    assert groups(("Orb", "See the index"), ("Orb", "See the index too")) == 2
