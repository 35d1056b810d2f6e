"""What is added to a page. Addresses come percent-encoded, and so need no escaping."""

import re
from collections.abc import Sequence

from indexer.sources.formats.content import RELATED, RELATED_END, RELATED_START, without_related

HEADINGS = {"en": "Related pages", "de": "Verwandte Seiten"}

# Signs of HTML, Markdown, templates, formulas and bare addresses.
_SIGNS = re.compile(r"[][<>&\"\\`*_~^|{}$#@]|:(?! )|(?<=www)\.")
_AROUND_BLOCK = re.compile(rf"(\r\n|\r|\n)\1{RELATED.pattern}\1\Z")


def link(href: str, is_markdown: bool) -> tuple[str, str]:
    """What goes before the anchor, and what after it."""
    return (
        ("[", f"]({href})") if is_markdown else (f'<a class="indexer-link" href="{href}">', "</a>")
    )


def html_block(heading: str, entries: Sequence[tuple[str, str]]) -> str:
    """In ASCII, which is right whatever encoding the page declares."""
    items = "".join(f'<li><a href="{href}">{_text(title)}</a></li>' for href, title in entries)
    block = (
        f'{RELATED_START}<div class="indexer-related"><h2>{_text(heading)}</h2>'
        f"<ul>{items}</ul></div>{RELATED_END}"
    )
    return block.encode("ascii", "xmlcharrefreplace").decode()


def markdown_block(heading: str, entries: Sequence[tuple[str, str]], source: str) -> str:
    """To be appended to `source`, whose line ends it takes."""
    items = [f"- [{_text(title)}]({href})" for href, title in entries]
    lines = ["", "", RELATED_START, "", f"## {_text(heading)}", "", *items, "", RELATED_END, ""]
    line_end = re.search(r"\r\n|\r|\n", source)
    return (line_end[0] if line_end else "\n").join(lines)


def without_block(source: str, is_markdown: bool) -> str:
    if RELATED_START not in source:
        return source
    return without_related(_AROUND_BLOCK.sub("", source) if is_markdown else source)


def _text(text: str) -> str:
    return _SIGNS.sub(lambda sign: f"&#{ord(sign[0])};", " ".join(text.split()))
