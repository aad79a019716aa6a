import io
import json

import pytest

from config.errors import SilklineError
from indexing.access import accounts
from indexing.jobs.importing.rows import BadRow, read_rows
from tests.web import page

CLEAN = 'id,title,text,groups\n7,Café,"Two lines,\nand ""quotes""",a;b\n'


def read(data):
    return list(read_rows(io.BytesIO(data if isinstance(data, bytes) else data.encode()), "file"))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        'sep=;\nExport of May;;;\n\n ID ;Title;Body;Groups\n7;Café;"Two lines,\nand ""quotes""";"b, a"\n;;;\n',
        'id\ttitle\ttext\tgroups\t\n7\tCafé\t"Two lines,\nand ""quotes"""\t{a,b}\t\n',
        '\n{"id": 7, "title": "Café", "text": "Two lines,\\nand \\"quotes\\"", "groups": ["a", "b"]}\n',
        json.dumps([{"id": "7", "name": "Café", "content": 'Two lines,\nand "quotes"', "groups": "a|b"}], indent=1),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    ((_, expected),) = read(CLEAN)
    assert expected.access.groups == ("a", "b")
    assert [document for _, document in read(saved)] == [expected]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"2,caf\xe9,", "not UTF-8"),
        (b"2,text,01/02/2024", "two ways"),
        (b"2,a,,b", "4 cells under 3 columns"),
        (b",text,", "needs a url, or an id"),
        (b'2,"a"b,', "quote"),
    ],
)
def test_a_bad_row_is_named_by_line_and_the_others_are_kept(row, cause):
    first, (line, bad), last = read(b"id,text,date\n1,a,2024-01-02\n" + row + b"\n3,c,13/02/2024\n")
    assert line == 3 and cause in str(bad)
    assert not isinstance(first[1], BadRow) and not isinstance(last[1], BadRow)


@pytest.mark.parametrize(
    ("data", "cause"),
    [("", "empty"), ("a,b\n1,2", "no header"), ("[{]", "not valid JSON"), (b"PK\3\4\0\0", "not a text file")],
)
def test_a_file_that_cannot_be_read_says_why(data, cause):
    with pytest.raises(SilklineError, match=cause):
        read(data)


def test_importing_twice_changes_nothing_and_bad_rows_do_not_stop_it(silk):
    rows = '{"id": 1, "title": "<b>Pump</b>", "maker": "Acme"}\nnonsense\n{"url": "javascript:alert(1)", "text": "a"}\n'
    rows += '{"url": "https://a.test/2", "html": "<title>Valve</title><p>brass"}\n'
    output = silk.run("import", stdin=rows, status=1)
    assert "2 added" in output and "line 2: it is not valid JSON" in output and "line 3" in output
    revisions = [page.revision for page in silk.store.pages.listed()]
    assert "0 added, 0 replaced, 2 unchanged" in silk.run("import", "-", stdin=rows, status=1)
    assert [page.revision for page in silk.store.pages.listed()] == revisions
    client = silk.client()
    (hit,) = client.get("/api/search?q=acme").json["results"]
    assert hit["title"] == "<b>Pump</b>" and "maker: Acme" in client.get(hit["url"]).text
    assert "1 deleted" in silk.run("import", "--delete", stdin="id\n1\n")
    assert silk.indexed() == ["/2"]


def test_the_api_adds_replaces_and_deletes_with_a_token_that_may_write(silk, web):
    site = web({"/": page("Crawled", "page")})
    silk.crawl(site.url)
    accounts.add_user(silk.store, "feed", None, (), is_admin=False)
    reader, writer = ({"Authorization": f"Bearer {accounts.issue_token(silk.store, 'feed', w)}"} for w in (False, True))
    client, pump = silk.client(), {"id": "p", "url": "https://a.test/old", "text": "pump"}

    def post(body, headers=writer):
        return client.post("/api/documents", json=body, headers=headers)

    assert [post(pump, headers).status_code for headers in ({}, {"Authorization": "Bearer x"}, reader)] == [
        401,
        401,
        403,
    ]
    assert post([pump, {"url": "https://a.test/twin", "title": "p", "text": "pump"}]).json["added"] == 2
    assert client.get("/api/search?q=pump").json["total"] == 1
    post(pump | {"url": "https://a.test/new", "text": "valve"})
    assert silk.found("pump") == ["/twin"] and silk.found("valve") == ["/new"]
    assert client.delete("/api/documents?id=p", headers=writer).json["deleted"] == 1
    refused = post({"url": site.url, "text": "overwritten"})
    assert refused.status_code == 400 and "crawled page" in refused.text
    silk.crawl("--force")
    assert silk.indexed() == ["/", "/twin"]


def test_a_misnamed_groups_column_does_not_publish_the_document():
    ((_, refused),) = read("id,text,Groups (comma-separated)\n1,secret,board\n")
    assert isinstance(refused, BadRow) and "--map" in str(refused)


def test_an_id_exported_as_a_decimal_is_the_same_document():
    assert read('{"id": 12.0, "text": "a"}')[0][1] == read("id,text\n12,a")[0][1]


def test_a_column_in_doubt_is_reported_once_and_then_mapped(silk):
    silk.configure("trust_this_machine = true")
    rows = "sku,text,is_private,cost\n" + "".join(f"{n},pump {n},{n > 0},9\n" for n in range(20))
    output = silk.run("import", "--map", "sku=id", stdin=rows, status=1)
    assert output.count("may say who can read") == 1 and "and 15 more" in output and "20 refused" in output
    assert "no column 'is_privat'" in silk.run("import", "--map=sku=id", "--text=is_privat", stdin=rows, status=1)
    assert silk.indexed() == []
    assert "20 added" in silk.run("import", "--map=sku=id", "--map=is_private=private", "--ignore=cost", stdin=rows)
    assert silk.client().get("/api/search?q=pump").json["total"] == 1
    assert silk.found("cost") == []


def test_a_file_that_breaks_off_still_has_its_counts(silk):
    rows = "id,text\n" + "".join(f"{n},{f'pump{n} ' * 200}\n" for n in range(30))
    (silk.home / "cut.csv").write_bytes(rows.encode("utf-16")[:-3])
    output = silk.run("import", silk.home / "cut.csv", status=1)
    assert "29 added" in output and "1 refused" in output and "line 31: nothing from here on could be read" in output


def test_the_api_takes_options_and_refuses_a_mistyped_one(silk):
    silk.configure("trust_this_machine = true")
    accounts.add_user(silk.store, "feed", None, ("hr",), is_admin=False)
    writer = {"Authorization": f"Bearer {accounts.issue_token(silk.store, 'feed', True)}"}
    client = silk.client()

    def post(query, body='{"sku": 1, "text": "pump", "visibility": "good"}'):
        return client.post(f"/api/documents?map=sku=id&{query}", data=body, headers=writer)

    for slip in ("groups=hr", "group=", "private=ture", "public=true&group=hr", "map=taem=groups"):
        assert post(f"text=visibility&{slip}").json.keys() == {"error"}
    assert "may say" in post("group=hr").json["errors"][0]["error"]
    assert "twice" in post("", '{"sku": 1, "text": "pump", "private": true, "private": false}').text
    assert silk.indexed() == []
    assert post("text=visibility&group=hr").json["added"] == 1
    assert post("public=false", "sku,text\n2,another pump").json["added"] == 1
    assert [client.get("/api/search?q=pump", headers=who).json["total"] for who in ({}, writer)] == [0, 2]
    described = client.get("/api/openapi.json").json["paths"]["/api/documents"]["post"]["parameters"]
    assert all(parameter["name"] in post("unknown=1").json["error"] for parameter in described)
