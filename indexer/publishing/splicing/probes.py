"""What a parser makes of places in a source.

Parsers give no offsets, and writing a tree out again changes its bytes. So a scratch copy of the
source gets a numbered mark at each place and goes through the reader that indexed it. Where a mark
comes out shows what encloses the place, in broken markup too, and its offset in the stored body.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from indexer.sources.formats import html, markdown
from indexer.sources.formats.content import clean

_OPEN, _CLOSE, _LAST = "\ufdd0", "\ufdd1", "\ufdd2"  # Unicode keeps these free for such use.
# Markdown drops the backslash only where it would also read a link.
_MARK = re.compile(rf"{_OPEN}(\d+)(\\?)\.{_CLOSE}")
_NO_PLACE = (
    ":is(a, h1, h2, h3, h4, h5, h6, [role=heading], [role=link], [role=button], [role=math],"
    "code, pre, kbd, samp, tt, var, xmp, listing, plaintext, math, svg, mjx-container,"
    "button, label, summary, select, textarea, noscript, nav, dt, th, caption, del, s, strike,"
    "[contenteditable], [hidden], [class^=math i], [class*=' math' i], [class*=-math i],"
    ".katex, .arithmatex, .texhtml, .tex, .latex, .stem, .stemblock, .formula, .equation,"
    ".code, .literal, .mermaid, .rubric, .no-links)"
)
_PLACES = f':lexbor-contains("{_OPEN}"):not({_NO_PLACE}, {_NO_PLACE} *)'
# As XHTML this is closed; an HTML parser would let it run on to the next link.
_EMPTY_ANCHOR = re.compile(r"""<a(?:\s+(?:id|name)=["'][^"'<>]*["'])+\s*/>""")

_CONTAINERS = ("main", "article", "section", "div", "center", "form", "td", "body")
_CLOSING = re.compile(rf"(?i)</(?:{'|'.join(_CONTAINERS)})\s*>")
_LAST_CLOSINGS = 300
_ENDS = "wbr[data-indexer-end]:not(:is(a, h1, h2, h3, h4, h5, h6, pre, code, svg, [hidden]) *)"


class Reading(NamedTuple):
    body: str
    offsets: dict[int, int]  # In `body`, for each place that may hold a link
    end: int | None  # Where in the source a block can follow the content
    hrefs: Sequence[str] = ()  # In the content of an HTML page
    navigation: Sequence[str] = ()  # Its other links
    base: str = ""


def inserted(source: str, insertions: Iterable[tuple[int, str]]) -> str:
    """Insertions at one offset keep their order."""
    parts: list[str] = []
    last = 0
    for offset, text in sorted(insertions, key=lambda insertion: insertion[0]):
        parts += source[last:offset], text
        last = offset
    return "".join([*parts, source[last:]])


def read_html(source: str, places: Sequence[int], find_end: bool) -> Reading:
    marks = [(place, f"{_OPEN}{place}.{_CLOSE}") for place in places]
    if find_end:
        ends = [match.start() for match in _CLOSING.finditer(source)][-_LAST_CLOSINGS:]
        if not (ends and source[ends[-1] :].lower().startswith("</body")):
            ends += [match.start() for match in re.finditer(r"(?i)</html|\Z", source)][:1]
        marks += [(end, f"<wbr data-indexer-end={end}>") for end in ends]
    page = html.tree(
        _EMPTY_ANCHOR.sub(
            "", inserted(source.replace("\ufeff", " ", source[:1] == "\ufeff"), marks)
        )
    )
    everywhere = hrefs_in(page.root)
    base = "".join(node.attrs.sget("href") for node in page.css("base[href]")[:1])
    root = html.strip_furniture(page) or page.body
    hrefs = hrefs_in(root)
    end = _end(root) if root and find_end else None
    return Reading(*_body(root), end, [*hrefs], [*everywhere - hrefs], base)


def render(source: str) -> tuple[str, bool]:
    """Markdown as HTML, and whether a block can follow: no fence or comment is left open."""
    markup, last = markdown.render(f"{source}\n\n{_LAST}")[1], f"<p>{_LAST}</p>\n"
    return markup.removesuffix(last).replace(_LAST, ""), markup.endswith(last)


def read_markdown(source: str, places: Sequence[int], rendered: tuple[str, bool]) -> Reading:
    """`rendered` is the source without marks. Take its links from that: a mark may undo one."""
    markup, is_closed = rendered
    if places:
        markup, _ = render(inserted(source, ((at, f"{_OPEN}{at}\\.{_CLOSE}") for at in places)))
    return Reading(*_body(html.tree(markup).body), len(source) if is_closed else None)


def hrefs_in(root: LexborNode | None) -> set[str]:
    return {node.attrs.sget("href") for node in root.css(":is(a, area)[href]")} if root else set()


def _body(root: LexborNode | None) -> tuple[str, dict[int, int]]:
    texts = [node.text(deep=False) for node in root.css(_PLACES)] if root else []
    allowed = {place for text in texts for place, raw in _MARK.findall(text) if not raw}
    parts = _MARK.split(clean(html.content_of(root)[0].body))
    offsets, offset = {}, 0
    for text, place in zip(parts[::3], parts[1::3], strict=False):
        offset += len(text)
        if place in allowed:
            offsets[int(place)] = offset
    return "".join(parts[::3]), offsets


def _end(root: LexborNode) -> int | None:
    """The end of the innermost container that holds all the text."""
    size, node = len(root.text(strip=True)), root
    containers = [root]
    while inner := [child for child in node.iter() if 0 < size == len(child.text(strip=True))]:
        node = inner[0]
        containers += [node] * (node.tag in _CONTAINERS)
    for container in reversed(containers):
        for mark in container.css(_ENDS)[-1:]:
            return int(mark.attrs.sget("data-indexer-end"))
    return None
