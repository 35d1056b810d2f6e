from datetime import date

import pytest

from tests.sources.formats.reading import body, document, outcome, refusal

PROSE = ("Bees gather nectar from clover. " * 20).strip()


@pytest.mark.parametrize(
    "page",
    [
        "<p>Offers</p><main><nav role=navigation>Next</nav>{}<script>x()</script></main>",
        "<header>Site</header><nav hidden>Start</nav>{}<aside>Ads</aside><footer>Legal</footer>",
        "<div class=navheader>Prev</div><div>{}</div><div id=cookie-notice>We use cookies</div>",
        "<table><tr><td class=menu><a href=a.html>Other</a><td>{}</table>",
        "<div class='page sidebar'>{}</div><div class=footer>Legal</div>",
        "<form>{}</form>",
        "<main></main>{}",
        "<header>{}",
        "<article><header>{}</header></article>",
        "<head><script src='a.js'/></head>{}",
    ],
)
def test_only_and_all_of_the_main_content(page):
    assert body("a.html", page.format(f"<p>{PROSE}</p>")) == PROSE


def test_a_short_page_is_not_lost():
    assert body("a.html", "<nav>Only this") == "Only this"
    assert body("a.html", "<p>Short.<footer>A footer that is longer</footer>") == "Short."


def test_text_is_split_as_a_browser_shows_it():
    page = "<p>Ho<b>ney</b>\n&amp;&nbsp;Bie&shy;ne<br>two<table><td>a<td>b</table><pre>x\ny</pre>"
    assert body("a.html", page) == "Honey & Biene\ntwo\n\na b\n\nx\ny"


@pytest.mark.parametrize(
    ("title", "page", "expected"),
    [
        ("Wax - Uses — Bee Club", "<h1>Wax - Uses<a class=headerlink>¶</a></h1>", "Wax - Uses"),
        ("Bee Club | Wax", "<main><h1>Wax</h1></main>", "Wax"),
        ("Wax | Bee Club", "<meta property=og:site_name content='Bee Club'>", "Wax"),
        ("Bee Club » Wax", "<h1><a href='../index.html'>Bee Club</a></h1>", "Wax"),
        ("Wax | Bee Club", "<h1>Bee Club</h1><h2>Wax</h2>", "Wax"),
        ("Bee Club", "<meta property=og:site_name content='Bee Club'><h1>Wax</h1>", "Wax"),
        ("Wax - a history", "<h1>Candles</h1>", "Wax - a history"),
        ("Untitled Document", "<h1>Wax</h1>", "Wax"),
        ("Microsoft Word - Dokument1", "", "bees wax"),
    ],
)
def test_titles(title, page, expected):
    assert document("bees_wax.html", f"<title>{title}</title>{page}<p>Text.").title == expected


def test_metadata_is_taken_where_usable():
    page = "<html lang=de><link rel=canonical href={}><meta name=date content={}>Text."
    good = document("a.html", page.format("https://example.org/a", "2024-03-01"))
    assert (good.language, good.url, good.published) == (
        None,
        "https://example.org/a",
        date(2024, 3, 1),
    )
    bad = document("a.html", page.format("file:///a", "soon"))
    assert (bad.language, bad.url, bad.published) == (None, None, None)


def test_noindex():
    page = "<meta name=ROBOTS content='{}'>Text."
    assert outcome("a.html", page.format("NoIndex, follow"))[:2] == (None, None)
    assert document("a.html", page.format("noindex"), drafts=True).body == b"Text."
    assert body("a.html", page.format("max-image-preview:none")) == "Text."


def test_nesting_limit():
    assert body("a.html", "<div>" * 900 + "Deep.") == "Deep."
    assert "limit of 1,000 levels" in refusal("a.html", "<div>" * 100_000)
