"""A document's plain text as paragraphs with links, and its opening words."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup

_PARAGRAPH = re.compile(r"(?m)^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*")
_LINE = re.compile(r".+")
_WRAPPED = range(45, 101)  # The lengths of lines that an editor or a mail program has broken.
_LONG_LINE = 200  # Where a line is this long, each line is a paragraph.
_ITEM = re.compile(r"\s|[-*•>|]|\(?\w{1,2}[.)] ")
_SENTENCE = re.compile(r".{25,}?[^\W\d_]{4}[\"“”)]?[.!?](?= [^a-z]|$)")
_TITLE_LENGTH, _TITLE_SENTENCE = 80, 140
_HEADING = re.compile(r"(?:[\d.]{1,8} )?[^\W\d_][\w ,:'’\"„“”&/–-]{1,70}(?:\w|\?)")
_HEADING_LENGTH = 81  # The most that the pattern matches, and quicker to test.
_SECTION = 120  # The least length of the paragraph after a heading.


class Anchor(NamedTuple):
    start: int
    end: int
    href: str  # Safe as it is.
    title: str


def as_html(body: str, anchors: Sequence[Anchor], title: str) -> Markup:
    """Anchors come in order. A first paragraph that repeats the title is left out."""
    parts: list[str] = []
    waiting = list(reversed(anchors))
    paragraphs = [*_paragraphs(body), (0, 0, "")]
    for (start, end, style), following in pairwise(paragraphs):
        if not parts and _is_title(body[start:end], title):
            title = ""
            continue
        opens_text = following[1] - following[0] >= _SECTION
        tag = "h2" if opens_text and _is_heading(body, start, end) else "p"
        parts.append(f'<{tag} dir="auto"{style}>')
        while waiting and waiting[-1].start < end:
            anchor = waiting.pop()
            if anchor.start >= start:
                before, stop = escape(body[start : anchor.start], False), min(anchor.end, end)
                words = escape(body[anchor.start : stop], False)
                parts.append(
                    f'{before}<a href="{anchor.href}" title="{escape(anchor.title)}">{words}</a>'
                )
                start = stop
        parts.append(f"{escape(body[start:end], False)}</{tag}>\n")
    return Markup("".join(parts))


def opening(body: str, title: str, length: int) -> str:
    """The first words after the title, on one line."""
    first, _, rest = body[: 3 * length + len(title)].lstrip().partition("\n")
    text = " ".join((rest if _is_title(first, title) else f"{first} {rest}").split())
    if len(text) <= length:
        return text
    return (text[:length].rpartition(" ")[0] or text[:length]).rstrip(",;:.-– ") + " …"


def title_from(body: str) -> str:
    """For a document without a title: its first line or sentence, if that is short."""
    line = body.lstrip().partition("\n")[0].strip()
    text = opening(line if len(line) > _TITLE_LENGTH // 4 else body, "", _TITLE_SENTENCE)
    sentence = _SENTENCE.match(text)
    return sentence[0].removesuffix(".") if sentence else opening(text, "", _TITLE_LENGTH)


def _is_heading(body: str, start: int, end: int) -> bool:
    """A short line that neither is a sentence nor looks like code."""
    is_short = end - start <= _HEADING_LENGTH
    return is_short and not body[start].islower() and bool(_HEADING.fullmatch(body, start, end))


def _is_title(text: str, title: str) -> bool:
    return bool(title) and text.strip("#=*- \n") == title


def _paragraphs(body: str) -> Iterator[tuple[int, int, str]]:
    """Each one's place, and its class. Line breaks stay unless they only wrap running text."""
    for block in _PARAGRAPH.finditer(body):
        lines = block[0].split("\n")
        if len(lines) == 1:
            yield *block.span(), ""
        elif max(map(len, lines)) >= _LONG_LINE:
            yield from ((*line.span(), "") for line in _LINE.finditer(body, *block.span()))
        else:
            is_wrapped = all(len(line) in _WRAPPED for line in lines[:-1])
            is_running = is_wrapped and not any(map(_ITEM.match, lines[1:]))
            yield *block.span(), "" if is_running else ' class="lines"'
