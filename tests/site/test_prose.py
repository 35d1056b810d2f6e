import random

from markupsafe import Markup, escape
from selectolax.lexbor import LexborHTMLParser

from indexer.hypertext.site.addresses import of_document
from indexer.hypertext.site.prose import Anchor, as_html
from indexer.hypertext.site.theme import escaped


def paragraphs(body):
    nodes = LexborHTMLParser(as_html(body, [], "Title")).css("p")
    return [(node.text(), node.attributes.get("class")) for node in nodes]


def test_line_breaks_stay_unless_they_wrap_running_text():
    wrapped, long = "word " * 13 + "\nend", "word " * 50
    assert paragraphs(f"Title\n=====\n\n{wrapped}\n \nif a:\n  b\n\n{long}\nshort") == [
        (wrapped, None),
        ("if a:\n  b", "lines"),
        (long, None),
        ("short", None),
    ]


def test_a_short_line_before_a_paragraph_is_a_heading_unless_it_is_a_sentence_or_code():
    lines = ["Why does it erupt?", "2.1 Lava", "It erupts.", "Dear Ann,", "X = f(y)", "see below"]
    body = "".join(f"{line}\n\n{'word ' * 30}\n\n" for line in lines) + "The end"
    assert [h.text() for h in LexborHTMLParser(as_html(body, [], "")).css("h2")] == lines[:2]


def test_any_text_keeps_its_characters_and_its_anchors():
    chance = random.Random(0)
    for _ in range(200):
        pieces = chance.choices(["a", "😀", "<b>", "&amp;", " ", "\n", "\n\n", "x" * 200], k=20)
        places = [place for place in sorted(chance.sample(range(20), 4)) if pieces[place].strip()]
        ends = [
            (len("".join(pieces[:place])), len("".join(pieces[: place + 1]))) for place in places
        ]
        page = LexborHTMLParser(as_html("".join(pieces), [Anchor(*e, "x", '"') for e in ends], ""))
        assert "".join(page.text().split()) == "".join("".join(pieces).split())
        assert [a.text() for a in page.css("a")] == [pieces[place] for place in places]


def test_an_address_that_is_taken_gets_longer():
    short = of_document("a", "b")
    assert of_document("a", "b", {short}).startswith(short.removesuffix(".html"))
    assert of_document("a", "b", {short}) != short


def test_the_quick_escaping_is_that_of_jinja():
    for value in *map(chr, range(256)), "a<b", Markup("<b>"), ["<"], 1, None:
        assert escaped(value) == escape(value)
