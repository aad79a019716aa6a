import json

import pytest

from tests.files import docx, odt, pdf, pptx, xlsx
from tests.silk import SHARED_DATA
from tests.web import Reply, hub, page

DOCUMENTS = SHARED_DATA / "documents"
READABLE = {
    "/a.docx": ("tarantula", docx(["tarantula"])),
    "/a.pptx": ("huntsman", pptx([("Slide", "huntsman")])),
    "/a.xlsx": ("recluse", xlsx([["recluse", 4]])),
    "/a.odt": ("harvestman", odt(["harvestman"])),
    "/a.rtf": ("trapdoor", b"{\\rtf1 trapdoor}"),
    "/a.txt": ("funnel", "funnel"),
    "/a.md": ("bolas", "# Notes\n\n*bolas*"),
    "/word.htm": ("größe", "<html><meta content='text/html; charset=unicode'><p>Größe".encode("utf-16")),
}
UNREADABLE = {
    "/locked.pdf": ("payroll", "encrypted", pdf(["secret"], encrypted=True)),
    "/scan.pdf": ("blueprint", "scan", pdf([""])),
    "/torn.pdf": ("invoice", "broken", b"%PDF-1.4\nnothing more"),
    "/torn.docx": ("minutes", "broken", docx(["text"])[:200]),
}


@pytest.fixture(scope="module")
def site(module_silk, module_web):
    links = [(path, f"the {word}") for path, (word, *_) in UNREADABLE.items()]
    routes = {path: entry[-1] for path, entry in (READABLE | UNREADABLE).items()}
    site = module_web({"/cited": page("Cited", "Known only to the guide.")})
    guide = ["# Field guide\nOpening words", "Plain words", "The spinneret makes silk"]
    site.routes |= hub(
        {
            **routes,
            "/files": page("Files", links=links),
            "/guide.pdf": pdf(guide, "Microsoft Word - g.doc", [(site.at("/cited"), "bibliography")]),
            "/ledger": "<table>" + "".join(f"<tr><td>row{n}<td>{'long entry ' * 9}" for n in range(150_000)),
        }
    )
    module_silk.crawl(site.url)
    return site


@pytest.mark.parametrize("path", READABLE)
def test_each_format_is_found(module_silk, site, path):
    assert module_silk.found(READABLE[path][0]) == [path]


def test_a_pdf_opens_at_the_page_that_matched_under_a_sensible_title(module_silk, site):
    (result,) = module_silk.search("spinneret").results
    assert (result.url, result.page.title) == (site.at("/guide.pdf#page=3"), "Field guide")


def test_links_in_a_pdf_count(module_silk, site):
    assert module_silk.why(site.at("/cited")).link_text == ["bibliography"]


@pytest.mark.parametrize("path", UNREADABLE)
def test_an_unreadable_file_is_found_by_its_link_text_and_says_why(module_silk, site, path):
    word, reason, _ = UNREADABLE[path]
    assert path in module_silk.found(word)
    assert reason in module_silk.why(site.at(path)).reason


def test_a_huge_table_is_cut_and_says_so(module_silk, site):
    assert module_silk.found("row1234") == ["/ledger"]
    assert "Only the first" in module_silk.why(site.at("/ledger")).reason


@pytest.mark.skipif(not DOCUMENTS.is_dir(), reason="../shared/data/documents is absent")
def test_published_documents_are_found_by_their_phrase(silk, web):
    phrases = {f"/{c['file']}": c["phrase"] for c in json.loads((DOCUMENTS / "expected.json").read_text())}
    # The files link to real hosts, which are out of the site's scope.
    site = web(hub({path: Reply((DOCUMENTS / path[1:]).read_bytes()) for path in phrases}))
    silk.crawl(site.url)
    missed = []
    for path, phrase in phrases.items():
        shown = silk.why(site.at(path))
        stand_ins = {site.at(path), shown.duplicate_of, *shown.near_duplicates}
        if stand_ins.isdisjoint(r.page.url for r in silk.search(f'"{phrase}"', correct=False).results):
            missed.append(path)
    assert len(phrases) == 29
    assert set(missed) <= {"/testArabicMisleadingCharset.html"}  # it declares the wrong encoding
