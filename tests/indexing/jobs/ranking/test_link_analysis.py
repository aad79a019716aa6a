import numpy
import pytest

from indexing.jobs.ranking.link_graph import VOTES_PER_HOST, LinkGraph, Node
from indexing.jobs.ranking.pagerank import pagerank
from indexing.records.page import Links
from tests.indexing.content.pages import prose
from tests.web import page

GRAPH = {
    "/": ["/a", "/b", "/c", "/twin1", "/twin2"],
    "/a": ["/b", "/twin2", "/a"],
    "/b": ["/c", "/twin2"],
    "/c": ["/", "/twin2", "/end"],
    "/twin1": [],
    "/twin2": [],
    "/end": [],
}


def solved(graph):
    """PageRank as a linear system, with a mean of 1."""
    moves = numpy.array([[b in graph[a] and b != a for b in graph] for a in graph], float)
    moves[moves.sum(axis=1) == 0] = 1
    moves /= moves.sum(axis=1, keepdims=True)
    scores = numpy.linalg.solve(numpy.eye(len(graph)) - 0.85 * moves.T, numpy.full(len(graph), 0.15))
    return dict(zip(graph, scores, strict=True))


def test_stored_pagerank_is_right_and_decides_between_equal_pages(silk, web):
    def built(path):
        links = "".join(f'<p>{prose(path + to, 3)} <a href="{to}">on</a>' for to in GRAPH[path])
        ignored = "".join(f"<p>{prose(path + r, 3)} <a href=/twin1 rel={r}>on</a>" for r in ("nofollow", "ugc"))
        if "twin" in path:
            return page("Dragline", f"dragline {prose(path, 60)}")
        return page(prose(path, 1), links + ignored * (path != "/"))

    site = web({path: built(path) for path in GRAPH})
    silk.crawl(site.url)
    assert {path: silk.why(site.at(path)).pagerank for path in GRAPH} == pytest.approx(solved(GRAPH), rel=1e-4)
    assert silk.found("dragline") == ["/twin2", "/twin1"]
    silk.configure("[ranking]\npagerank = 0")
    first, second = silk.search("dragline").results
    assert first.score == pytest.approx(second.score)


def test_a_farm_of_stuffed_pages_does_not_outrank_the_honest_page(silk, web):
    def stuffed(number):
        links = [(f"/farm/p{n % 200}", f"spider silk {n}") for n in (0, number + 1, number + 7, number * 3)]
        return page(f"Spider silk {number}", "spider silk best spider silk " * 40 + prose(number, 9), links)

    site = web(
        {
            "/": page("Home", links=["/honest", "/hidden", "/farm/p0"]),
            "/honest": page("How webs are made", f"Spider silk is a protein fibre. {prose('a', 80)}"),
            "/hidden": page("Casino", f"{prose('b', 80)}<p hidden>{'spider silk ' * 100}"),
            **{f"/farm/p{number}": stuffed(number) for number in range(200)},
        }
    )
    silk.crawl(site.url)
    assert len(silk.indexed()) == 203
    assert silk.found("spider silk")[0] == "/honest"
    assert "demoted for keyword stuffing" in silk.why(site.at("/farm/p0")).reason
    assert silk.why(site.at("/hidden")).demotion == "hidden keyword stuffing"


def test_a_farm_outside_the_operators_sites_has_no_rank_of_its_own():
    votes = [(0, [1], []), (1, [0], []), *((n, [2, 2 + n % 200], []) for n in range(2, 202))]
    scores = pagerank(202, votes, trusted=[0, 1])
    assert sum(scores[2:]) < 0.001 * scores[0]


def test_a_menu_link_counts_for_less_than_one_in_the_text():
    _, cited, listed = pagerank(3, [(0, [1], [2])], trusted=[0])
    assert cited == pytest.approx(10 * listed, rel=1e-3)


def test_rows_with_no_links_leave_the_rank_of_linked_pages_alone():
    votes = [(0, [1], [2]), (1, [2], []), (3, [3], [])]
    alone, with_rows = pagerank(3, votes[:2], range(3)), pagerank(500, votes, range(500))
    assert with_rows[:3] == pytest.approx(alone, rel=1e-3)
    assert with_rows[3:] == pytest.approx([alone[0]] * 497, rel=1e-3)  # as any page that nothing links to


def test_rows_alone_are_all_average_and_lend_a_farm_nothing():
    assert pagerank(3, [], range(3)) == pytest.approx([1, 1, 1])
    assert max(pagerank(4, [(2, [3], []), (3, [2], [])], trusted=[0, 1])[2:]) < 0.001


def test_one_host_has_few_votes_for_a_page():
    urls = ["http://shop.test/", *(f"http://farm.test/{number}" for number in range(50))]
    graph = LinkGraph([*map(Node, urls)], {}, frozenset())
    votes = graph.read(Links(url, "farm", {urls[0]: [url]}) for url in urls[1:])
    assert sum(len(list(content)) for _, content, _ in votes) == VOTES_PER_HOST
    assert len(graph.anchors(0)) == VOTES_PER_HOST


def test_a_link_to_a_redirect_counts_for_its_target():
    one, two, old = (f"http://site.test/{name}" for name in ("one", "two", "old"))
    graph = LinkGraph([Node(one), Node(two)], {old: two}, frozenset({"site"}))
    ((_, content, _),) = graph.read([Links(one, "site", {old: ["moved"]})])
    assert (list(content), graph.anchors(1)) == ([1], ("moved",))
