"""In real Chromium."""

import threading

import pytest
import urllib3

from crawler.http.browser import chromium_on_path
from indexing.access import accounts
from tests.forms import PASSWORD
from tests.silk import CHECKOUT, eventually
from tests.web import Reply, hub, page

AXE = CHECKOUT / ".cache" / "axe" / "node_modules" / "axe-core" / "axe.min.js"
sync_api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = sync_api.expect


@pytest.fixture(scope="module")
def browser():
    program = chromium_on_path()
    if program is None:
        pytest.skip("Chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture(scope="module")
def sites(module_web):
    orbs = {f"/orb/{n}": page(f"Orb weaver {n}", f"This spider spins wheel{n}.") for n in range(12)}
    hunters = {f"/wolf/{n}": page(f"Wolf hunter {n}", f"This spider chases prey{n}.") for n in range(4)}
    return module_web(hub(orbs)), module_web(hub(hunters))


@pytest.fixture(scope="module")
def served(browser, module_silk, sites):
    module_silk.configure('pin = [{keywords = "spider", url = "https://a.test/", sponsor = "A sponsor"}]')
    module_silk.crawl(*(site.url for site in sites))
    accounts.add_user(module_silk.store, "boss", PASSWORD, (), is_admin=True)
    return module_silk.serve()[1]


@pytest.fixture
def open_tab(browser, served):
    contexts, complaints, asked = [], [], []

    def open_tab(path="/", **options):
        contexts.append(browser.new_context(**options))
        tab = contexts[-1].new_page()
        tab.on("pageerror", lambda error: complaints.append(str(error)))
        tab.on("console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text))
        tab.on("request", lambda request: asked.append(request.url))
        tab.goto(path if "://" in path else served + path)
        return tab

    yield open_tab
    for context in contexts:
        context.close()
    assert complaints == []
    assert all(url.startswith(("http://127.0.0.1:", "http://localhost:")) for url in asked)


def test_searching_and_clicking_goes_straight_to_the_page_and_is_reported(open_tab, module_silk, sites):
    tab = open_tab()
    tab.keyboard.type("wheel3")
    tab.keyboard.press("Enter")
    expect(tab.locator(".snippet mark")).to_have_text("wheel3")
    tab.wait_for_load_state()
    tab.keyboard.press("j")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(sites[0].at("/orb/3"))
    (click,) = eventually(lambda: list(module_silk.store.usage.clicks("wheel3")))
    assert (click.url, click.position) == (sites[0].at("/orb/3"), 1)


@pytest.mark.parametrize("scripts", [True, False])
def test_filters_and_topics_narrow_the_results_with_or_without_scripts(open_tab, sites, scripts):
    tab = open_tab(java_script_enabled=scripts)
    tab.locator("input[name=q]").fill("spider")
    tab.get_by_role("button", name="Search").click()
    tab.locator("summary", has_text="Site").click()
    tab.locator(".menu a", has_text=sites[0].host).click()
    expect(tab.get_by_role("status").first).to_have_text("12 results")
    tab.get_by_role("link", name="Next").click()
    expect(tab.locator(".results > li")).to_have_count(2)
    tab.get_by_role("link", name="Remove the filter").click()
    if not scripts:
        tab.get_by_role("link", name="by topic").click()
    tab.locator(".topics a").last.click()
    expect(tab.locator(".results h2")).to_contain_text(["Wolf hunter"] * 4)


def test_suggestions_are_chosen_by_keyboard(open_tab):
    tab = open_tab()
    box = tab.get_by_role("combobox")
    box.press_sequentially("chas")
    expect(tab.get_by_role("option").first).to_have_text("chases")
    box.press("ArrowDown")
    expect(tab.get_by_role("option", selected=True)).to_have_text("chases")
    box.press("Enter")
    expect(tab.get_by_role("status").first).to_have_text("4 results")


def test_the_embed_works_on_another_origin_and_keeps_to_its_site(open_tab, served, sites, web):
    host = web(
        {"/": f'<title>Host</title><p>Hello</p><script src="{served}/embed.js" data-site="{sites[1].host}"></script>'}
    )
    tab = open_tab(host.url.replace("127.0.0.1", "localhost"))
    tab.get_by_role("searchbox").click()
    tab.keyboard.type("spid")
    frame = tab.frame_locator("iframe")
    expect(frame.locator(".results h2")).to_contain_text(["Wolf hunter"] * 4)
    tab.keyboard.press("Escape")
    expect(tab.locator("dialog")).to_be_hidden()
    tab.keyboard.type("prey2")
    frame.get_by_role("link", name="Wolf hunter 2").click()
    expect(tab).to_have_url(sites[1].at("/wolf/2"))


def test_the_embed_loses_no_letter_and_is_worked_by_keys(open_tab, served, web):
    shortcuts = "<script>onkeydown = () => document.title = 'A shortcut fired'</script>"
    host = web({"/": f'<title>Host</title>{shortcuts}<script src="{served}/embed.js"></script>'})
    tab = open_tab(host.url.replace("127.0.0.1", "localhost"))
    field, links = tab.locator("dialog").get_by_role("searchbox"), tab.frame_locator("iframe").locator(".results h2 a")
    tab.get_by_role("searchbox").click()
    for _ in range(2):  # while the frame loads, and once it has
        tab.keyboard.type("spins wheel7")
        expect(field).to_have_value("spins wheel7")
        expect(links).to_have_text(["Orb weaver 7"])
        tab.keyboard.press("ArrowDown")
        expect(links).to_be_focused()
        tab.keyboard.press("ArrowUp")
        expect(field).to_be_focused()
        tab.get_by_role("button", name="Close").click()
        expect(tab.locator("dialog")).to_be_hidden()
    expect(tab).to_have_title("Host")


@pytest.fixture
def slow_embed(open_tab, served, web):
    """An embedding page, and the server's replies by way of a proxy that holds those named in `held`."""
    held = {}

    def forward(asked):
        answer = urllib3.request("GET", served + asked.path)
        until = next((event for part, event in held.items() if part in asked.path), None)
        return Reply(answer.data, answer.status, {"Content-Type": answer.headers["Content-Type"]}, until=until)

    proxy = web({"*": forward})
    host = web({"/": f'<title>Host</title><script src="{proxy.at("/embed.js")}"></script>'})
    tab = open_tab(host.url.replace("127.0.0.1", "localhost"))
    return tab, tab.frame_locator("iframe").locator(".results h2 a"), held


@pytest.mark.parametrize("late", ["instant.js", "q=wheel7"])
def test_the_down_key_waits_for_the_frame_and_its_results(slow_embed, late):
    tab, links, held = slow_embed
    held[late] = threading.Event()
    tab.get_by_role("searchbox").click()
    tab.keyboard.type("wheel7")
    tab.keyboard.press("ArrowDown")
    held[late].set()
    expect(links).to_have_text(["Orb weaver 7"])
    expect(links).to_be_focused()


@pytest.mark.parametrize("by_key", [True, False])
def test_results_that_come_late_do_not_take_the_focus_away(slow_embed, by_key):
    tab, links, held = slow_embed
    tab.get_by_role("searchbox").click()
    tab.keyboard.insert_text("wheel7")
    expect(links).to_have_text(["Orb weaver 7"])
    held["spins"] = threading.Event()
    tab.keyboard.insert_text(" spins")
    if by_key:
        tab.keyboard.press("ArrowDown")
    else:
        links.focus()
    held["spins"].set()
    expect(tab.frame_locator("iframe").locator("main")).to_have_attribute("data-query", "wheel7 spins")
    expect(links).to_be_focused()
    tab.keyboard.press("ArrowUp")
    expect(tab.locator("dialog").get_by_role("searchbox")).to_be_focused()


@pytest.mark.skipif(not AXE.exists(), reason="axe-core is not installed: make test-tools")
@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_no_page_has_a_serious_accessibility_fault_or_scrolls_sideways(
    open_tab, served, module_silk, sites, scheme, width
):
    tab = open_tab("/login", color_scheme=scheme, viewport={"width": width, "height": 800}, bypass_csp=True)
    tab.get_by_label("Name").fill("boss")
    tab.get_by_label("Password").fill(PASSWORD)
    tab.get_by_role("button", name="Sign in").click()
    orb, site = sites[0].at("/orb/1"), module_silk.store.sites().owner(sites[0].url)
    paths = [
        "/",
        "/search?q=spider",
        f"/search?q=spidre&site={site.label}",
        "/search?q=zzz",
        "/tips",
        "/nowhere",
        "/login",
    ]
    paths += [
        "/directory",
        f"/directory?category={site.label}",
        f"/cache?url={orb}&q=spider",
        "/embed?q=spider",
    ]
    paths += [
        "/admin",
        f"/admin/sites/{site.id}",
        f"/admin/why?url={orb}&q=spider",
        "/admin/queries",
        "/admin/pins",
    ]
    faults = []
    for path in paths:
        tab.goto(served + path, wait_until="load")
        tab.evaluate(AXE.read_text())
        found = tab.evaluate("axe.run()")["violations"]
        faults += [(path, f["id"], f["nodes"][0]["html"]) for f in found if f["impact"] in ("serious", "critical")]
        faults += [(path, "too wide")] if tab.evaluate("document.documentElement.scrollWidth") > width else []
    assert faults == []
