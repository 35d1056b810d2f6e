"""The site in headless Chromium, from disk and from a server on this machine under a prefix."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from indexer.hypertext import maps
from indexer.hypertext.neighbourhoods import neighbourhood
from indexer.hypertext.site import search
from indexer.hypertext.site.addresses import of_document
from tests.graphs.samples import TITLES, RandomGraph
from tests.site.browsing import ATTACK

CHROMIUM = shutil.which("chromium")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-gpu",
]
# Each node's boxes in the picture's own pixels, and the picture's size.
MEASURE = """svgs => svgs.map(svg => {
    const all = svg.getBoundingClientRect();
    const box = part => {
        const one = part.getBoundingClientRect();
        return [one.left - all.left, one.top - all.top, one.right - all.left, one.bottom - all.top];
    };
    const boxes = node => [...node.querySelectorAll("circle, text")].map(box);
    return [all.width, all.height, [...svg.querySelectorAll("a, g")].map(boxes)];
})"""
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no `chromium` on PATH")


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *message):
        pass


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def served(site):
    handler = partial(Handler, directory=site.folder.parents[1])
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/some%20prefix/site/"
        server.shutdown()


@pytest.fixture
def visit(browser):
    """Opens a site. No script may fail or be injected, and all that loads must be the site's."""
    contexts, faults = [], []

    def open_site(root, address="index.html", **options):
        contexts.append(browser.new_context(base_url=root, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)  # The hostile scripts call what does not exist.
        page.on("request", lambda one: one.url.startswith(root) or faults.append(one.url))
        page.on("response", lambda one: one.status < 400 or faults.append(one.url))
        page.goto(address)
        return page

    yield open_site
    for context in contexts:
        context.close()
    assert faults == []


@pytest.mark.parametrize("from_disk", [True, False])
def test_from_the_front_page_by_topic_link_map_and_search(visit, site, served, from_disk):
    page = visit(f"{site.folder.as_uri()}/" if from_disk else served)
    heading = page.locator("h1")
    label = site.document("en/pulsar.txt").css_first(".trail a").text()
    page.locator(".card h2").get_by_text(label, exact=True).click()
    expect(heading).to_have_text(label)
    page.locator(f'.entries a[href$="{of_document("files", "en/pulsar.txt")}"]').first.click()
    expect(heading).to_have_text("Pulsar")
    page.locator(".text a", has_text="neutron star").click()
    expect(heading).to_have_text("Neutron star")
    page.locator(".map a", has_text="Supernova").locator("circle").click()
    expect(heading).to_have_text("Supernova")

    page.wait_for_load_state()
    page.keyboard.press("/")
    page.keyboard.insert_text("schwanzel")
    expect(page.locator(".results a").first).to_have_text("Schwänzeltanz")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(heading).to_have_text("Schwänzeltanz")
    page.get_by_role("searchbox").fill("onerror")
    page.keyboard.press("Enter")
    expect(page.locator("main .results a")).to_have_text([ATTACK])
    page.locator("main .results a").click()
    expect(heading).to_have_text(ATTACK)


def test_the_search_finds_what_the_texts_hold(visit, archive, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "_POSTINGS", 100)  # As many files as a large archive has.
    monkeypatch.setattr(search, "_TITLES", 16)
    archive.index.site(tmp_path, language="en")
    page = visit(f"{tmp_path.as_uri()}/", "search.html")
    links = page.locator(".results a")

    def count(*patterns):
        query = "SELECT count(*) FROM indexer.documents WHERE title || ' ' || body ~* ALL(%s)"
        return archive.index.sql(query, [[rf"\m{one}" for one in patterns]])[0]["count"]

    for query, first, total in [
        ("C++", "C++", count(r"c\M")),
        ("sauerteig ROGGENBROT", "Roggenbrot", count("sauerteig", "roggenbrot")),
        ("doesn’t espresso", "Espresso is brewed under pressure", 1),
        ("spinnakers", "Spinnaker", count("spinnaker")),
        ("בעברית", "שלום עולם", 1),
    ]:
        page.get_by_role("searchbox").fill(query)
        expect(links.first).to_have_text(first)
        expect(links).to_have_count(total)
    page.get_by_role("searchbox").fill("the")
    page.get_by_role("button").click()
    expect(links).to_have_count(min(40, count("the")))
    page.get_by_role("searchbox").fill("espresso sauerteig")
    expect(page.get_by_role("status")).to_have_text("Nothing found")


def test_a_dark_phone_without_javascript_and_an_html_original(visit, site, served):
    options = {"viewport": {"width": 340, "height": 700}, "color_scheme": "dark"}
    page = visit(served, java_script_enabled=False, **options)
    for address in "statistics.html", "a-z/index.html", of_document("files", "page.html"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
    colour = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert max(map(int, colour[4:-1].split(","))) < 64
    page.evaluate("document.querySelector('.original').removeAttribute('download')")
    with page.expect_download() as download:
        page.locator(".original").click()
    assert download.value.suggested_filename.endswith(".zip")


def test_on_a_map_nothing_overlaps_or_is_cut_off_and_tab_reaches_every_node(browser):
    def title(one):
        return TITLES[one % len(TITLES)]

    drawn = [
        next(maps.inline_maps(RandomGraph(size, size), [size - 1], title, "#{}".format))
        for size in range(2, 14)
    ]
    for depth, nearest, width in (1, 12, 392), (1, 20, None), (2, 10, 392), (3, 10, None):
        around = neighbourhood(graph := RandomGraph(300), 1, depth, nearest)
        drawn.append(maps.map_file(graph, around, title, lambda _: None, str, ["A note"], width))
    with browser.new_page(viewport={"width": 3000, "height": 600}) as page:
        page.set_content(f"<style>{maps.CSS}</style><body dir=rtl>{''.join(drawn)}")
        pictures = page.eval_on_selector_all("svg", MEASURE)
        reached = []
        for _ in range(3):
            page.keyboard.press("Tab")
            reached.append(page.evaluate("document.activeElement.getAttribute('href')"))
    assert reached[0] == "#0" and sorted(reached[1:]) == ["#0", "#1"]
    assert [len(nodes) for _, _, nodes in pictures] == [*range(2, 12), 11, 11, 13, 21, 31, 71]
    for width, height, nodes in pictures:
        boxes = np.array([[n, *box] for n, node in enumerate(nodes) for box in node])
        owners, left, top, right, bottom = boxes[boxes[:, 3] > boxes[:, 1]].T
        assert min(left.min(), top.min(), width - right.max(), height - bottom.max()) >= 0
        meets = (left[:, None] < right) & (top[:, None] < bottom)
        assert not (meets & meets.T & (owners[:, None] != owners)).any()
