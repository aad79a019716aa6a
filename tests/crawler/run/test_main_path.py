from tests.web import hub, page


def test_a_crawl_makes_a_site_searchable_and_accounts_for_every_url(silk, web):
    copied = page("Orb webs", "Wheels of sticky silk.")
    site = web(hub({"/orb": copied, "/orb-copy": copied, "/gone": None}))
    summary = silk.crawl(site.url)
    assert "2 indexed, 0 unchanged, 1 duplicate, 0 skipped, 1 failed" in summary
    assert f"HTTP 404: {site.at('/gone')}" in summary
    assert silk.found("sticky") == ["/orb"]
    assert silk.json("status")["pages"] == 2
