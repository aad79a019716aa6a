import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexing.search.query.parser import (
    MAX_WORDS,
    AllOf,
    AnyOf,
    Excluded,
    Operator,
    Phrase,
    Prefix,
    Required,
    Restriction,
    Word,
    parse,
    sought,
)
from tests.strategies import queries


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("orb web", [Word("orb"), Word("web")]),
        ('"The Shining"', [Phrase("The Shining")]),
        ("“The Shining”", [Phrase("The Shining")]),
        ("„Das Netz“", [Phrase("Das Netz")]),
        ("ＡＢＣ　ｓｉｔｅ：a.org", [Word("ABC"), Restriction(Operator.SITE, "a.org")]),
        (
            '+silk -worm -"sea silk"',
            [Required(Word("silk")), Excluded(Word("worm")), Excluded(Phrase("sea silk"))],
        ),
        ("a OR b OR c d", [AnyOf((Word("a"), Word("b"), Word("c"))), Word("d")]),
        ("(a b) OR c", [AnyOf((AllOf((Word("a"), Word("b"))), Word("c")))]),
        ("-(a OR b) c", [Excluded(AnyOf((Word("a"), Word("b")))), Word("c")]),
        ("a AND b or c", [Word("a"), Word("b"), Word("or"), Word("c")]),
        ("OR", [Word("OR")]),
        ("spin*", [Prefix("spin")]),
        (
            'InTitle:"orb web" -filetype:pdf',
            [Restriction(Operator.INTITLE, "orb web"), Excluded(Restriction(Operator.FILETYPE, "pdf"))],
        ),
        ("colour:red", [Word("colour:red")]),
        ("before:soon after:2024-13", [Word("before:soon"), Word("after:2024-13")]),
        ("site:", [Word("site:")]),
        ("C++ C# --force ls -l -1", [Word(w) for w in ("C++", "C#", "--force", "ls", "-l", "-1")]),
        ("open(2) (see below", [Word("open(2)"), Word("see"), Word("below")]),
        ('an "unclosed quote', [Word("an"), Word("unclosed"), Word("quote")]),
        (') * - "" ()', []),
    ],
)
def test_a_query_is_read_as_meant(text, nodes):
    assert parse(text) == AllOf(tuple(nodes))


@given(queries)
def test_any_text_gives_a_bounded_tree_whose_words_are_not_empty(text):
    found = list(sought(parse(text)))
    assert len(found) <= 2 * MAX_WORDS
    assert all(node.text.strip() for node in found)


@given(st.lists(st.from_regex(r"[a-z]{2,8}", fullmatch=True), min_size=1, max_size=10))
def test_plain_words_are_all_kept_in_order(words):
    assert [node.text for node in sought(parse(" ".join(words)))] == words


def test_deep_brackets_do_not_exhaust_the_stack():
    assert list(sought(parse("(" * 900 + "silk" + ")" * 900))) == [Word("silk")]
