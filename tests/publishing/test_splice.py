"""One page at a time. In the samples, «» shows where a link must go."""

import codecs
import re
import unicodedata
from hashlib import sha256
from urllib.parse import unquote, urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from indexer.publishing.splicing.addresses import Addresses, File
from indexer.publishing.splicing.page import CHANGED, Link, Page, kind_of, splice
from indexer.sources import formats
from indexer.sources.options import Options

WAX, COMB = File("wax.html", "Wax"), File("comb.html", "Comb")
BLOCK = r"(?s)<!-- indexer:related -->.*?<!-- /indexer:related -->"


def body_of(name, data):
    return formats.parse(kind_of(name), name, data, Options()).document.body.decode()


def page_of(name, data, anchor="Wax", target=WAX, nth=0, related=()):
    body = body_of(name, data)
    starts = [match.start() for match in re.finditer(re.escape(anchor), body)]
    links = [Link(start, anchor, target) for start in starts[nth : nth + 1]]
    digest = sha256(body.encode()).digest()
    return Page(File(name, "Page"), digest, links, related, "See" if related else None, "/srv/site")


def check(name, sample, encoding="utf-8", **options):
    around = ("[", "](wax.html)")
    if not name.endswith(".md"):
        around = ('<a class="indexer-link" href="wax.html">', "</a>")
    data = re.sub("[«»]", "", sample).encode(encoding, "surrogateescape")
    wanted = sample.replace("«", around[0]).replace("»", around[1])
    page = page_of(name, data, **options)
    assert page.links
    result = splice(page, data)
    assert (result.data, result.problem) == (wanted.encode(encoding, "surrogateescape"), None)
    assert splice(page, result.data).data == result.data


EVERYWHERE = [
    *(f"<{tag}>Wax</{tag}>" for tag in ("h2", "code", "pre", "kbd", "a", "button", "textarea")),
    "<h3><em>Wax</em></h3>",
    '<a href="other.html">the <b>Wax</b></a>',
    '<img alt="a > Wax b">',
    "<script>if (a < b) say('Wax')</script>",
    "<!-- Wax -->",
    "<math><mtext>Wax</mtext></math>",
    "<svg><text>Wax</text></svg>",
    '<span class="math notranslate">Wax</span>',
    '<span class="MathJax"><i>Wax</i></span>',
    "$a + Wax$ and $ Wax $",
    "$5 or $Wax$",
    "$$\nWax\n$$",
    r"\(a + Wax\) \[ Wax \]",
    r"\begin{align*} Wax \end{align*}",
    '{{< figure caption="Wax" >}} {{% note "Wax" %}}',
    "{{< highlight go >}}\n\nWax\n\n{{< /highlight >}}",
    "{% include a.html b='Wax' %} {{ page.Wax }}",
    "{% raw %} Wax {% endraw %}",
    "https://example.org/Wax Wax@example.org",
]


@pytest.mark.parametrize("name", ["page.html", "page.md"])
@pytest.mark.parametrize("place", EVERYWHERE)
def test_a_later_place_serves_for_a_bad_one(name, place):
    check(name, f"{place}\n\nBees make «Wax», and Wax melts.\n")


@pytest.mark.parametrize(
    "sample",
    [
        "<title>Wax</title><nav>Wax</nav><p>«Wax»",
        "<header>Wax</header><main>«Wax»</main>",
        "<h1>Wax</h1>Waxes, bees-Wax, <b>Wax</b>en, Wax.py, «Wax».",
        "<h1>Wax</h1><p>Only here.",
        "<P CLASS=Wax>a < b <b><i>«W&#97;x»</b></i></div>",
        "<p><a href=x>open<p>Wax",
        '<p><a id="top"/>«Wax»',
        "<table>«Wax»<tr><td>cell",
        "---\ntitle: Wax\n---\n<p>«Wax»",
        "{% if a %}«Wax»{% endif %}",
        "<p>$5 for «Wax», $6 for honey",
        "<p>$a$ «Wax» $b$",
        '<script src="a.js"/><p>«Wax»',
    ],
)
def test_html(sample):
    check("page.html", sample)


@pytest.mark.parametrize(
    "sample",
    [
        "---\ntitle: Wax\n---\n# Wax\n\n«Wax»",
        '+++\ntitle = "Wax"\n+++\nWax\n===\n\n> - **«Wax»**',
        '{\n"title": "Wax"\n}\n\n«Wax»',
        "`Wax` ``a ` Wax``\n\n    Wax\n\n~~~\nWax\n~~~\n\n- a\n  ```\n  Wax\n  ```\n\n«Wax»",
        "[Wax], [a Wax](b) ![Wax](c 'Wax') [^Wax]\n\n[Wax]: /elsewhere\n\n«Wax»",
        "<div>\nWax\n</div>\n\n«Wax»",
        "Oh!Wax \\Wax «Wax»",
        "[a]Wax «Wax»\n\n[a]: b",
        "a | b\n--|--\nc | «Wax»",
        '!!! note "Wax"\n\n#Wax\n\na {: .Wax} #Wax `<pre>` a<b «Wax»',
        "\ufeff«Wax»\r\n\r\nmelts\r\n",
    ],
)
def test_markdown(sample):
    check("page.md", sample)


def test_the_stored_place_comes_first():
    check("page.html", "<nav>Wax</nav><p>Wax moth, «Wax», Wax", nth=1)


@pytest.mark.parametrize("name", ["page.html", "page.md"])
@pytest.mark.parametrize(
    "spelling", ["Gelée&nbsp;royale", "Gel&eacute;e\r\n  royale", "Gele\u0301e roy\xadale"]
)
def test_an_anchor_in_any_spelling(name, spelling):
    check(name, f"&lt;&#x1F41D; Größe «{spelling}»&amp;", anchor="Gelée royale")


def test_a_later_phrase_may_differ_in_case():
    check("page.md", "# Royal Jelly\n\nOn «royal jelly».", anchor="Royal Jelly")


@pytest.mark.parametrize("name", ["page.html", "page.md"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "cp1252"), ("", "mac-roman"), ("", "utf-16-le")]
    + [("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")],
)
def test_encodings(name, mark, encoding):
    text = "Die Größe der Wabe überrascht.\r\n\r\nFür Kerzen ist «Öl» völlig überflüssig.\r"
    check(name, mark + text, encoding, anchor="Öl")


def test_bytes_that_are_no_text_stay():
    check("page.html", '\ufeff<meta charset="utf-8">Größe \udcff «Wax»')


@pytest.mark.parametrize(
    "link",
    [
        '<a href="../notes/W%C3%A4x.md#uses">a</a>',
        "[a][b]\n\n[b]: ./Wäx.html?c",
        "[a](../Wäx/)",
        "[a](/docs/notes/wäx/)",
        "[a](https://example.org/wax/)",
        "See https://example.org/wax.",
        '[a]({{< relref "Wäx.md" >}})',
        "[a]({% link notes/Wäx.md %})",
        "[[Wäx]]",
    ],
)
def test_no_link_to_what_the_page_links(link):
    data = f"Wax.\n\n{link}".encode()
    target = File(unicodedata.normalize("NFD", "notes/Wäx.md"), "Wax", "https://example.org/wax/")
    page = page_of("notes/page.md", data, target=target, related=[target])
    assert splice(page, data)[:4] == (data, 0, 1, 0)
    other = page_of("notes/page.md", data, target=File("notes/other.md", "Other"))
    assert splice(other, data).links == 1


@pytest.mark.parametrize("ignore", [False, True])
def test_a_link_in_the_navigation_counts_unless_that_is_ignored(ignore):
    data = b'<nav><a href="wax.html">W</a></nav><p>Wax in the <a href="comb.html">comb</a>.</p>'
    page = page_of("page.html", data, related=[COMB])._replace(ignore_navigation=ignore)
    result = splice(page, data)
    assert (result.links, result.in_navigation, result.related) == (ignore, not ignore, 0)
    assert splice(page, result.data).data == result.data


@pytest.mark.parametrize("base", ["", "../", "..", "sub/x.html", "../../../", "/", "/a/b/p.html"])
@pytest.mark.parametrize("path", ["a/b/c.html", "javascript:x.html", "a/ü (1)#?%20&\"'.md"])
def test_addresses_resolve(base, path):
    home = "" if base.startswith("/") else "/srv/site"
    href = Addresses(File("a/b/p.html", ""), base, "/srv/site").of(File(path, ""))
    assert re.fullmatch(r"[\w./%-]+", href, re.ASCII)
    resolved = urljoin(urljoin(f"http://host{home}/a/b/p.html", base), href)
    assert unquote(resolved) == f"http://host{home}/{path}"


@pytest.mark.parametrize(
    "sample",
    [
        "<body><main><h1>A</h1><div>b</div>§</main><footer><div>c</div></footer></body>",
        "<body><div id=a><p>Some text<p>more§</div><div class=footer>c</div></body>",
        "<table><tr><td class=menu><a href=x>m</a><td>Text§</td></table>",
        "<p>a</p><p>b</p>§</BODY></html>\n",
        "<p>a<script>'</div>'</script>§",
        "<p>a<!-- open </body>",
    ],
)
def test_the_block_ends_the_content(sample):
    data = sample.replace("§", "").encode()
    page = page_of("page.html", data, related=[COMB])
    linked = splice(page, data).data
    assert re.sub(BLOCK, "§", linked.decode()) == sample
    assert splice(page, linked).data == linked


@pytest.mark.parametrize("name", ["page.html", "page.md"])
def test_titles_stay_text_and_are_not_indexed(name):
    title = "<b>[Ö](x) *a* `b` {{ c }} $d$ &amp; --> Ж\\"
    data = "Die Größe der Wabe überrascht.\r\n".encode("cp1252")
    page = page_of(name, data, related=[File("comb.html", title)])
    linked = splice(page, data).data
    markup = linked.decode("cp1252")
    markup = MarkdownIt().render(markup) if name == "page.md" else markup
    assert [a.text() for a in LexborHTMLParser(markup).css("a")] == [title]
    assert b"{{" not in linked and b"\n" not in linked.replace(b"\r\n", b"")
    assert body_of(name, linked) == body_of(name, data)
    assert splice(page._replace(related=[]), linked).data == data


def test_no_block_in_code_that_is_left_open():
    data = b"Text\n\n```\ncode\n"
    assert splice(page_of("page.md", data, related=[COMB]), data).data == data


def test_a_changed_page_is_refused():
    result = splice(page_of("page.html", b"<p>Wax melts."), b"<p>Wax burns.")
    assert (result.data, result.problem) == (b"", CHANGED)


def soup(pieces):
    words = ["Wax", " Wax ", " Wax ", " ", "a", "é", "\n", "\n\n", "&amp;", "<", ">"]
    return st.lists(st.sampled_from(words + pieces.split()), max_size=25).map("".join)


@settings(max_examples=150)
@given(soup("<p> </p> <a\thref=x> </a> <h1> </h1> <b> </b> <code> <table> <td> </div> <i\tt=' '"
            " <!-- --> <script> </script> <svg> <select> <main> </main>"))  # fmt: skip
def test_any_html_keeps_its_bytes(source):
    data = codecs.BOM_UTF8 + f"<p>Text {source}".encode()
    page = page_of("page.html", data, related=[COMB])
    result = splice(page, data)
    bare = re.sub(r'<a class="indexer-link"[^>]*>Wax</a>', "Wax", result.data.decode())
    assert re.sub(BLOCK, "", bare).encode() == data
    tree = LexborHTMLParser(result.data)
    assert [a.text() for a in tree.css("a.indexer-link")] == ["Wax"] * result.links
    assert not tree.css(":is(a, h1, code, svg, select) a.indexer-link")
    assert splice(page, result.data).data == result.data


@settings(max_examples=150)
@given(soup("* ** _ ` ``` [ ] ( ) ! \\ # - === | ~~ <b> </b> <div> : \t"))
def test_any_markdown_renders_as_before(source):
    data = f"\ufeffText\n\n{source}".encode()
    page = page_of("page.md", data)
    result, render = splice(page, data), MarkdownIt().enable(["table", "strikethrough"]).render
    after = render(result.data.decode())
    link = '<a href="wax.html">Wax</a>'
    assert (after.replace(link, "Wax"), after.count(link)) == (render(data.decode()), result.links)
    assert splice(page, result.data).data == result.data
