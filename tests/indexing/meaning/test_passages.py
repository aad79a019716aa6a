from hypothesis import given
from hypothesis import strategies as st

from indexing.meaning.passages import MAX_PASSAGES, PASSAGE_WORDS, passages
from indexing.records.page import Page, Section


def made(body, **fields):
    return passages(Page("https://a.test/", "a", "Guide", body, **fields))


def test_each_section_opens_a_passage_under_its_names_and_openings_come_first():
    body = "Setup\n" + "word " * (PASSAGE_WORDS + 1) + "\nRemoval\nDelete it."
    found = made(body, sections=(Section(0, "s", "Setup"), Section(body.index("Removal"), "r", "Removal")))
    assert [passage.text for passage in found[1:]] == ["Guide - Removal: Delete it.", "Guide - Setup: word"]


def test_text_that_may_not_be_quoted_is_not_read():
    (passage,) = made("Open words. Secret words.", unquotable=((12, 25),))
    assert passage.text == "Guide: Open words."


def test_a_page_with_no_text_has_its_title_and_a_vast_one_is_cut():
    assert [passage.text.strip() for passage in made("")] == ["Guide."]
    assert len(made("word " * 200_000)) == MAX_PASSAGES


@given(st.text(st.sampled_from("ab 語\n."), max_size=2000))
def test_the_passages_hold_every_character_once(body):
    quoted = "".join(body[passage.start : passage.end] for passage in made(body))
    assert "".join(quoted.split()) == "".join(body.split())
