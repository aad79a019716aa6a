import io
import json
import os

import pytest

from config.errors import SilklineError
from indexing.jobs.importing.options import ImportOptions
from indexing.jobs.importing.rows import BadRow, from_json, read_rows
from indexing.records.access import INHERITED, PUBLIC, SIGNED_IN, Access

HR = Access.of(False, ["hr"])


def read(data, deleting=False, **options):
    stream = io.BytesIO(data if isinstance(data, bytes) else data.encode())
    return [row for _, row in read_rows(stream, "file", deleting, ImportOptions.parse(**options))]


def outcomes(data, **options):
    """Each row's access, or the cause for refusing it."""
    return [str(row) if isinstance(row, BadRow) else row.access for row in read(data, **options)]


def lines(*documents):
    return "\n".join(json.dumps({"text": "a"} | document) for document in documents)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("id,text,groups\n1,secret", "fewer cells"),
        ("id,title,groups,note\n1,hr,", "fewer cells"),
        ("id,text,private\n1,secret", "fewer cells"),
        ("id,text,\n1,secret,hr", "'unnamed_3' may say"),
        (",id,text\nhr,1,secret", "'unnamed_1' may say"),
        ("id,text,groups\n1,secret,;", "hold no name"),
        ("id,text,private\n1,secret,maybe", "not 'maybe'"),
        ("id,text,post_status\n1,secret,private", "'post_status' may say"),
        ('id,text,meta\n1,secret,"{""isPrivate"": true}"', "'meta' may say"),
        ("id,text,delete\n1,gone,true", "--map delete=delete"),
        ("id,text\n1.23457E+15,a", "rounded"),
        ('{"id": 1.2345678901234568e+18, "text": "a"}', "rounded"),
        ('{"id": 1, "text": "a", "groups": ["hr"], "groups": []}', "'groups' twice"),
        ('[{"id": 1, "text": "a", "Private": true, "private": false}]', "'private' twice"),
        ('{"id": "\\ud800", "text": "a"}', "not valid JSON"),
        ('{"id": 1, "text": ' + "[" * 900 + "]" * 900 + "}", "nested too deeply"),
        (lines({"id": 1, "groups": None}), "null"),
        *[(lines({"id": 1, "groups": odd}), "list of names") for odd in (False, 0, {}, [None], [["hr"]])],
        (lines({"id": 1, "groups": [""]}), "hold no name"),
        (lines({"id": 1, "groups": "a", "group": "b"}), "both"),
        (lines({"id": 1, "private": {"draft": False}}), "may say"),
        (lines({"id": 1, "private": [False]}), "must be true"),
        (lines({"id": 1, "meta": [{"groups": ["hr"]}]}), "'meta.groups' may say"),
    ],
    ids=lambda value: value[:50],
)
def test_a_row_whose_meaning_is_in_doubt_is_refused(data, cause):
    (outcome,) = outcomes(data)
    assert cause in outcome


@pytest.mark.parametrize("data", ["id,text,note\n1,a", "id,text,groups,\n1,a,", ",id,text\n0,1,a", "id,text,\n1,a,"])
def test_a_ragged_row_that_loses_no_access_is_taken(data):
    assert read(data) == read("id,text\n1,a")


@pytest.mark.parametrize("last", ["3,c,", '3,"c",', '3,5 inch",'])
def test_every_row_that_an_open_quote_takes_in_is_refused(last):
    first, *taken_in = outcomes(f'id,text,groups\n0,a,\n1,"secret,hr\n2,b,hr\n{last}\n')
    assert first == INHERITED
    assert len(taken_in) == 3 and all("on line 3" in cause for cause in taken_in)


def test_a_cell_of_several_lines_is_no_open_quote():
    assert outcomes('id,text,groups\n1,"Hello, you\nand, too",hr\n') == [HR]


def test_only_the_very_header_is_passed_over():
    assert outcomes("id,text,groups\n1,a,hr\nID,Text,Groups\nID,Indonesia,hr\n5,link,hr\n") == [HR] * 3
    first, *others = outcomes("id,text,note\n1,a,b\nid,text,groups\n2,secret,hr\n")
    assert first == INHERITED and len(others) == 2 and all("line 3 is a header" in cause for cause in others)


@pytest.mark.parametrize("title", ["ID", "Link,of May,export", "URL:,https://a.test/,x\n,,"])
def test_a_title_with_a_column_name_in_it_is_not_the_header(title):
    assert outcomes(f"{title}\nid,text,groups\n1,secret,hr\n") == [HR]


@pytest.mark.parametrize(
    "column",
    [
        *("is_private", "isPrivate", "ISPRIVATE", "access_group", "Visibility", "acl", "ACLs", "readACL", "roles"),
        *("permissions", "confidential", "restricted", "audience", "readers", "allowed_users", "internal", "group_id"),
        *("usergroups", "is_public", "Staff only", "who_can_see", "shared_with", "age_group_access", "groups2"),
        *("Zugriffsgruppe", "Öffentlich", "Sichtbarkeit", "Privé", "Droits d'accès", "Visibilidad", "Grupos"),
    ],
)
def test_a_column_that_suggests_access_refuses_its_rows_until_it_is_declared(column):
    data = f"id,text,{column}\n1,a,hr\n2,b,\n"
    for options in ({}, {"public": True}, {"private": True}, {"groups": ["staff"]}):
        assert ["may say who can read" in cause for cause in outcomes(data, **options)] == [True, True]
    assert outcomes(data, mappings=[f"{column}=groups"]) == [HR, INHERITED]
    assert ": hr" in read(data, text=[column])[0].html
    assert read(data, ignore=[column]) == read("id,text\n1,a\n2,b")
    assert [row.html for row in read(data, deleting=True)] == [None, None]


@pytest.mark.parametrize(
    "column",
    [
        *("accessory", "publication", "age_group", "ProductGroup", "publisher", "author", "international", "status"),
        *("secretary", "oracle", "controller", "accessibility", "internal_id", "Veröffentlicht", "Warengruppe"),
    ],
)
def test_an_ordinary_column_is_text(column):
    assert outcomes(f"id,{column}\n1,a\n") == [INHERITED]


@pytest.mark.parametrize(
    ("said", "alone", "if_public", "if_private", "if_group"),
    [
        ({}, INHERITED, PUBLIC, SIGNED_IN, "file's"),
        ({"private": "", "groups": []}, INHERITED, PUBLIC, SIGNED_IN, "file's"),
        ({"public": ""}, SIGNED_IN, SIGNED_IN, SIGNED_IN, "file's"),
        ({"public": True}, PUBLIC, PUBLIC, SIGNED_IN, "file's"),
        ({"private": False, "groups": None}, PUBLIC, PUBLIC, SIGNED_IN, "file's"),
        ({"public": False}, SIGNED_IN, SIGNED_IN, SIGNED_IN, "file's"),
        ({"public": True, "private": True}, SIGNED_IN, SIGNED_IN, SIGNED_IN, "file's"),
        ({"public": True, "groups": "hr"}, HR, HR, HR, "hr"),
    ],
)
def test_an_option_never_widens_what_a_row_says(said, alone, if_public, if_private, if_group):
    data = lines({"id": 1} | said)
    assert outcomes(data) == [alone]
    assert outcomes(data, public=True) == [if_public]
    assert outcomes(data, private=True) == [if_private]
    assert outcomes(data, groups=["file's"]) == [Access.of(False, [if_group])]


@pytest.mark.parametrize(("field", "blank"), [("private", INHERITED), ("public", SIGNED_IN)])
def test_a_mapped_column_understands_words(field, blank):
    data = "id,text,visibility\n1,a,Public\n2,a,internal\n3,a,Privé\n4,a,\n5,a,everyone\n"
    *understood, unknown = outcomes(data, mappings=[f"visibility={field}"])
    assert understood == [PUBLIC, SIGNED_IN, SIGNED_IN, blank] and "not 'everyone'" in unknown


def test_a_mapped_column_takes_the_place_of_the_usual_one():
    mappings = ["SKU=id", "intro=text", "more=text"]
    row, without = read("id,sku,intro,more\n1,A7,one,two\n2,,x,y\n", mappings=mappings)
    assert row.key.endswith("id-A7") and "<p>one</p><p>two</p><p>id: 1</p>" in row.html
    assert "needs a url, or an id" in str(without)
    assert read("sku\nA7", deleting=True, mappings=["sku=id"])[0].key == row.key
    assert [row.html is None for row in read("id,text,gone\n1,a,yes\n2,b,no", mappings=["gone=delete"])] == [
        True,
        False,
    ]


def test_nested_keys_are_mapped_by_their_path():
    data = lines({"id": 1, "meta": {"colour": "red", "Readers": [{"name": "hr"}, {"name": "board"}]}})
    (row,) = read(data, mappings=["meta.readers.name=groups"], text=["meta.readers"])
    assert row.access.groups == ("board", "hr") and "<p>meta: red</p>" in row.html
    assert outcomes(data, text=["meta"]) == outcomes(data, ignore=["meta"]) == [INHERITED]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ("id,text,team\n1,a,hr", {"mappings": ["taem=groups"]}, "no column 'taem'; it has id, team, text"),
        (lines({"id": 1}, {"id": 2, "pay": 9}), {"ignore": ["pya"]}, "no column 'pya'"),
        ("sku,text\n1,a", {"mappings": ["sk=id"]}, "no header row with the column 'sk'"),
        ("id\n1", {"mappings": ["team=gruops"]}, "names no field"),
        ("id\n1", {"mappings": ["team"]}, "COLUMN=FIELD"),
        ("id\n1", {"mappings": ["a=id", "b=id"]}, "only one"),
        ("id\n1", {"mappings": ["a=groups"], "text": ["A"]}, "two meanings"),
        ("id\n1", {"groups": [""]}, "needs a name"),
        ("id\n1", {"groups": ["hr"], "public": True}, "choose one"),
        ('{\n"groups": ["hr"], "documents": [{"id": 1, "text": "a"}]}', {}, "beside"),
        ("id,text,Öffentlich\n1,a,nein".encode("cp1252"), {}, "not UTF-8"),
    ],
)
def test_a_slip_stops_the_import_before_its_first_row(data, options, cause):
    stream = io.BytesIO(data if isinstance(data, bytes) else data.encode())
    with pytest.raises(SilklineError, match=cause):
        next(read_rows(stream, "file", options=ImportOptions.parse(**options)))


def test_a_fragment_is_part_of_the_url():
    urls = ["https://a.test/#/case/1", "https://a.test/#/case/2?utm_source=x", "https://a.test/faq#q1"]
    assert [(row.key, row.url) for row in read(lines(*({"url": url} for url in urls)))] == [(url, url) for url in urls]
    rows = read("url,text\nA.test/faq?utm_source=x#é b,a\na.test/faq#,b")
    assert [row.url for row in rows] == ["https://a.test/faq#%C3%A9%20b", "https://a.test/faq"]


def test_a_repeat_is_refused_wherever_it_is():
    found = outcomes(lines({"id": 7}, *({"id": n} for n in range(10, 1500)), {"id": 7.0}, {"id": "7.0"}))
    assert found == [INHERITED] * 1491 + ["line 1 has the same id"] * 2
    assert outcomes("url,text\na.test/x,a\nhttps://A.test/x,b") == [INHERITED, "line 2 has the same url"]
    assert [type(row) is BadRow for _, row in from_json([{"id": 1, "text": "a"}] * 2)] == [False, True]


def test_a_repeat_cannot_leave_a_row_public():
    gives_way = "line 2 has the same id, and may be more private"
    assert outcomes(lines({"id": 1, "public": True}, {"id": 1, "groups": "hr"})) == [gives_way, HR]
    assert outcomes(lines({"id": 1, "groups": "hr"}, {"id": 1, "public": True})) == [HR, "line 1 has the same id"]
    first, second = outcomes(lines({"id": 1}, {"id": 1, "acl": "hr"}))
    assert first == gives_way and "may say" in second


def test_a_feed_may_delete_and_add_one_id():
    add, delete = {"id": 1}, {"id": 1, "delete": True, "acl": "hr"}
    assert [row.html is None for row in read(lines(delete, add, delete, add))] == [True, False, True, False]


def test_long_ids_keep_every_digit():
    ids = ["9007199254740992.0", "9007199254740993.0", "123456789012345678901234", "123456789012345678901235"]
    rows = read("\n".join(f'{{"id": {number}, "text": "a"}}' for number in ids))
    assert [row.key.rpartition("-")[2] for row in rows] == [number.removesuffix(".0") for number in ids]


def test_a_pipe_is_read_like_a_file():
    data = b"id,text\n1,a\n"
    out, into = os.pipe()
    os.write(into, data)
    os.close(into)
    with os.fdopen(out, "rb") as stream:
        assert [row for _, row in read_rows(stream, "pipe")] == read(data)
