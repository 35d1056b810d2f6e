"""The main content of a web page."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from indexer.sources.formats.content import (
    MAX_DEPTH,
    TOO_DEEP,
    Content,
    UnreadableError,
    decode,
    without_related,
)
from indexer.sources.formats.titles import plain

_UNSEEN = (
    "script, style, title, svg, iframe, noembed, noframes, button, select, textarea, rt, rp,"
    "a.headerlink, .sr-only, .visually-hidden, .screen-reader-text, .mw-editsection"
)
# A hidden <span> stays: scripts use those to choose between wordings within a sentence.
_FURNITURE = (
    "nav, noscript, dialog, [role=navigation], [role=search],"
    "[hidden]:not(span, [hidden=until-found])"
)
# Only on a page that does not mark its main content do these count as furniture too.
_SURROUNDINGS = (
    ":is(header, footer, aside):not(article *, section *),"
    "[role=banner], [role=contentinfo], [role=complementary]"
)
_SURROUNDING_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|main|top|left|right|side)[-_]?)?"
    r"(?:nav(?:i|igation|bar|header|footer)?|menu|sidebar|header|footer|breadcrumbs?|cookie\S*)"
    r"(?:\s|$)",
    re.IGNORECASE,
)
_LONG_PROSE = 500  # Characters. A short page's footer may well outweigh its content.
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_BLOCKS = (
    f"{_HEADINGS}, address, article, aside, blockquote, caption, center, dd, details, div, dl, dt,"
    "fieldset, figcaption, figure, footer, form, header, hr, legend, li, main, nav, ol, p, pre,"
    "section, summary, table, tr, ul"
)
_NESTING = re.compile(
    r"<(/?)(?:div|section|article|aside|header|footer|nav|pre|blockquote|[uod]l|table)\b", re.I
)
_SEPARATOR = r" (?:[|–—·•»«/-]|::) "
_HOME = re.compile(r"(?:https?://[^/]+)?[./]*(?:index\.html?)?")
_LINE, _PARAGRAPH = "\u2028", "\u2029"  # They stand for breaks while white space is collapsed.


def parse(data: bytes) -> Content:
    markup = without_related(decode(data))
    page = tree(markup)
    meta = {
        (node.attrs.sget("name") or node.attrs.sget("property")).lower(): node.attrs.sget("content")
        for node in page.css("meta[content]:is([name], [property])")
    }
    title = "".join(node.text() for node in page.css("title:not(svg *)")[:1])
    url = "".join(node.attrs.sget("href") for node in page.css("link[rel=canonical][href]")[:1])
    title = plain(title or meta.get("og:title", ""))
    title = _without_site(title, page, plain(meta.get("og:site_name", "")))
    main = strip_furniture(page)
    content, headings = content_of(main or page.body)
    if not content.body.strip():  # What looked like navigation is all there is.
        content, headings = content_of(tree(markup).body)
    content.title = _own_part(title, [*headings, plain(meta.get("og:title", ""))], bool(main))
    content.url = url if url.startswith(("http://", "https://")) else ""
    content.date = meta.get("article:published_time") or meta.get("date", "")
    content.draft = bool(re.search(r"\b(noindex|none)\b(?<!:none)", meta.get("robots", "").lower()))
    content.metadata = {name: meta.get(name) or None for name in ("author", "description")}
    return content


def fragment(markup: str) -> Content:
    """All the text of markup that is content throughout, such as an e-mail's."""
    return content_of(tree(markup).body)[0]


def tree(markup: str) -> LexborHTMLParser:
    depth = 0
    for closing in _NESTING.findall(markup):  # Parsing takes time in the square of the depth.
        depth += -1 if closing else 1
        if depth > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
    # XHTML's <script/> and <title/> would otherwise run to the end of the page.
    return LexborHTMLParser(re.sub(r"<(script|title|iframe|textarea)\b[^<>]*/>", "", markup))


def strip_furniture(page: LexborHTMLParser) -> LexborNode | None:
    """Remove what is not content. Returns the main element, if the page marks one."""
    page.strip_tags(["script", "style"])
    main = next((node for node in page.css("main, [role=main]") if node.text().strip()), None)
    if main:
        _remove(main, main.css(_FURNITURE))
    elif page.body:
        _remove_surroundings(page.body)
    return main


def _remove_surroundings(body: LexborNode) -> None:
    """Remove what is not content on a page that does not mark its content.

    Whatever holds most of the prose stays: a wrapper with a misleading name, an unclosed <header>.
    """
    half = _prose(body) / 2
    marked = body.css(f"{_FURNITURE}, {_SURROUNDINGS}")
    _remove(body, [node for node in marked if _prose(node) <= max(half, _LONG_PROSE)])
    half = _prose(body) / 2
    named = [
        node
        for node in body.css(":is(div, table, td, ul, p):is([id], [class]):not(article *)")
        if _SURROUNDING_NAME.search(f"{node.id} {node.attrs.sget('class')}")
    ]
    _remove(body, [node for node in named if _prose(node) <= half])


def content_of(root: LexborNode | None) -> tuple[Content, list[str]]:
    """The text below `root`, which this uses up, and its first headings."""
    if root is None:  # A frameset
        return Content(""), []
    _remove(root, root.css(_UNSEEN))
    for node in root.css("pre:not(pre *)"):
        for part in [part for part in node.traverse(include_text=True) if part.is_text_node]:
            part.replace_with((part.text_content or "").replace("\n", _LINE))
    for node in root.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    for node in root.css("br, td, th, span[hidden]"):
        node.insert_before(_LINE if node.tag == "br" else " ")
    headings = [text for node in root.css(_HEADINGS)[:3] if (text := plain(node.text()))]
    body = root.text().replace("\n", " ").replace(_PARAGRAPH, "\n\n").replace(_LINE, "\n")
    body = "\n".join(" ".join(line.split()) for line in body.split("\n"))
    return Content(body, heading=headings[0] if headings else ""), headings


def _remove(root: LexborNode, nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # Inner ones first
        if node.mem_id != root.mem_id:
            node.decompose()


def _prose(node: LexborNode) -> int:
    """How much text there is outside links."""
    links = "".join(link.text() for link in node.css("a[href]"))
    return len("".join(node.text().split())) - len("".join(links.split()))


def _without_site(title: str, page: LexborHTMLParser, site: str) -> str:
    """Strip the site's name, which is declared or is the text of a link to the home page.

    Only this page is evidence, so that its title never depends on which other files exist.
    """
    parts = re.split(f"({_SEPARATOR})", title)
    if len(parts) == 1:
        return "" if title == site else title
    homes = [a for a in page.css("a[href]")[:30] if _HOME.fullmatch(a.attrs.sget("href") or "#")]
    for name in filter(None, [site, *(plain(home.text()) for home in homes)]):
        for cut in range(1, len(parts), 2):
            before, after = "".join(parts[:cut]), "".join(parts[cut + 1 :])
            if name in (before, after):
                return before if name == after else after
    return title


def _own_part(title: str, names: list[str], marked: bool) -> str:
    """The part of a title that a heading repeats.

    Outside marked content a heading may be the site's name, so there it must begin the title.
    """
    parts = re.split(_SEPARATOR, title)
    for name in filter(None, names[:1] + names[-1:] if marked else names):
        if title.startswith(name) and re.match(_SEPARATOR, title[len(name) :]):
            return name
        if marked and len(parts) > 1 and (name == parts[-1] or name.startswith(f"{parts[0]} ")):
            return name
    return title
