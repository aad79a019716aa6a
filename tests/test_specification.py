import json

import pytest

from tests import specification

pytestmark = pytest.mark.skipif(
    not specification.available(), reason="no schemas: build them with `python -m tests.specification`"
)

SEARCH = {
    "query": {
        "function_score": {
            "query": {
                "bool": {
                    "must": [{"multi_match": {"query": "vacuum", "fields": ["title^2"], "type": "cross_fields"}}],
                    "should": [{"match_phrase": {"body": {"query": "vacuum full", "slop": 1, "boost": 2}}}],
                    "filter": [{"terms": {"site": ["a", "b"]}}, {"range": {"modified": {"gte": "now-1y"}}}],
                    "must_not": {"exists": {"field": "removed"}},
                }
            },
            "functions": [
                {"field_value_factor": {"field": "rank", "modifier": "ln1p", "missing": 1}, "weight": 0.2},
                {"gauss": {"modified": {"origin": "now", "scale": "30d"}}},
                {"filter": {"term": {"language": "en"}}, "weight": 1.1},
            ],
            "score_mode": "sum",
            "boost_mode": "multiply",
        }
    },
    "collapse": {"field": "hash", "inner_hits": {"name": "copies", "size": 3}},
    "aggs": {"sites": {"terms": {"field": "site"}, "aggs": {"pages": {"cardinality": {"field": "hash"}}}}},
    "suggest": {"text": "vacum", "spelling": {"term": {"field": "body", "suggest_mode": "popular"}}},
    "sort": ["_score", {"url": {"order": "asc"}}],
    "_source": {"includes": ["url", "title"]},
    "from": 10,
    "size": 10,
    "track_total_hits": True,
}
INDEX = {
    "settings": {
        "number_of_shards": 1,
        "similarity": {"gentle": {"type": "BM25", "b": 0.4, "k1": 1.2}},
        "analysis": {
            "filter": {"stems": {"type": "stemmer", "language": "english"}},
            "analyzer": {"prose": {"type": "custom", "tokenizer": "standard", "filter": ["lowercase", "stems"]}},
        },
    },
    "mappings": {
        "dynamic": "strict",
        "_meta": {"format": 1},
        "properties": {
            "title": {
                "type": "text",
                "analyzer": "prose",
                "similarity": "gentle",
                "copy_to": ["words"],
                "fields": {"exact": {"type": "keyword", "ignore_above": 200}},
            },
            "words": {"type": "text", "index_options": "freqs"},
            "rank": {"type": "float"},
            "anchors": {"properties": {"text": {"type": "text"}}},
        },
    },
    "aliases": {"pages": {}},
}
UNKNOWN_QUERY = {"query": {"bool": {"must": [{"matsh": {"body": "x"}}]}}}


def check(method, path, *lines):
    return specification.violations(method, path, "".join(json.dumps(line) + "\n" for line in lines).encode())


def with_field(field):
    return {"mappings": {"properties": {"title": field}}}


@pytest.mark.parametrize(
    ("method", "path", "lines"),
    [
        ("POST", "/pages/_search?scroll=1m", [SEARCH]),
        ("PUT", "/pages-1?timeout=30s", [INDEX]),
        ("PUT", "/pages-1", [{"settings": {"refresh_interval": "60s"}}]),
        ("PUT", "/pages-1", [{"settings": {"refresh_interval": -1}}]),
        ("POST", "/_search", [{"query": {"term": {"site": "a"}}, "search_after": ["a", 1, None]}]),
        ("POST", "/_msearch", [{"index": "pages"}, SEARCH, {}, {"size": 0}]),
        ("POST", "/pages/_count", [{"query": {"match_all": {}}}]),
        ("POST", "/pages/_delete_by_query?conflicts=proceed", [{"query": {"ids": {"values": ["1"]}}}]),
        ("POST", "/pages/_mget", [{"ids": ["1", "2"]}]),
        ("POST", "/pages/_explain/a%2Fb", [{"query": SEARCH["query"]}]),
        ("POST", "/_aliases", [{"actions": [{"add": {"index": "pages-1", "alias": "pages"}}]}]),
        (
            "PUT",
            "/_bulk",
            [{"delete": {"_id": "1"}}, {"update": {"_id": "2", "retry_on_conflict": 3}}, {"doc": {}}],
        ),
    ],
)
def test_right_bodies_pass(method, path, lines):
    assert check(method, path, *lines) == []


@pytest.mark.parametrize(
    ("method", "path", "lines", "culprit"),
    [
        ("POST", "/pages/_search", [UNKNOWN_QUERY], "matsh"),
        ("POST", "/_all/_search", [{"sise": 1}], "sise"),
        ("POST", "/pages/_search", [{"routing": "belongs in the query string"}], "routing"),
        ("POST", "/pages/_search", [{"size": "ten"}], "ten"),
        ("POST", "/pages/_search", [{"query": {"function_score": {"boost_mode": "times"}}}], "times"),
        ("POST", "/pages/_search", [{"aggs": {"a": {"aggs": {"b": {"terms": {"feild": "x"}}}}}}], "feild"),
        ("PUT", "/pages", [with_field({"type": "text", "analyser": "english"})], "analyser"),
        ("PUT", "/pages", [with_field({"type": "text", "index_options": "all"})], "all"),
        ("PUT", "/pages", [with_field({"type": "knn_vector"})], "knn_vector"),
        ("POST", "/_msearch", [{}, SEARCH, {}, UNKNOWN_QUERY], "matsh"),
        ("POST", "/_msearch", [{"indx": "pages"}, {}], "indx"),
        ("POST", "/pages/_count", [{"size": 0}], "size"),
        ("POST", "/pages/_delete_by_query", [UNKNOWN_QUERY], "matsh"),
        ("POST", "/pages/_explain/_1", [UNKNOWN_QUERY], "matsh"),
        ("POST", "/_mget", [{"docs": [{"id": "1"}]}], "id"),
        ("POST", "/_aliases", [{"actions": [{"swap": {}}]}], "swap"),
        ("POST", "/_bulk", [{"delete": {"_id": "1"}}, {"index": {"_type": "page"}}, {}], "_type"),
    ],
)
def test_wrong_bodies_fail_in_both_versions(method, path, lines, culprit):
    found = check(method, path, *lines)
    for version in ("Elasticsearch 8", "Elasticsearch 9"):
        assert any(f"'{culprit}'" in line for line in found if version in line), found


@pytest.mark.parametrize("wrong", ["sideways", "asc", 1, True])
def test_a_remembered_shape_does_not_hide_a_wrong_value(wrong):
    def search(operator):
        return check("POST", "/_search", {"query": {"multi_match": {"query": "x", "operator": operator}}})

    assert search("and") == []
    assert search(wrong)
    assert search(wrong)


@pytest.mark.parametrize("body", [b"{", b'{"min_score": NaN}'])
def test_a_body_that_is_not_json_fails(body):
    assert "not JSON" in specification.violations("POST", "/_search", body)[0]


@pytest.mark.parametrize(
    ("method", "path"),
    [("POST", "/_search/scroll"), ("PUT", "/pages/_doc/_search"), ("PUT", "/_settings"), ("GET", "/pages")],
)
def test_other_requests_are_left_alone(method, path):
    assert check(method, path, {"anything": 1}) == []
    assert specification.violations(method, path, None) == []
