"""Where words stand in the source of a page, however it spells them.

This is a quick scan and only proposes places: a real parser has the last word on each. So it must
know what parsers do not, such as formulas and templates, and may err towards proposing too few.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from indexer.sources.formats.content import clean

Span = tuple[int, int]

_BORDER = "\0"  # Stands for markup, which no anchor crosses.
_SPELLINGS = (
    r"&#?\w{1,32};?|\s{2,}|[^\S ]|[\xad\u200b\u2060\ufeff\u2011\ufb00-\ufb06]"
    r"|[^\W\d][\u0300-\u036f]+"
)
_TAG = (
    r"<(?:(?i:(script|style|textarea|title|pre)(?=[\s>])(?![^<>]*/>).*?(?:</\2[^<>]*>|\Z))"
    r"""|/?[A-Za-z][^>=]*+(?:=\s*+(?:"[^"]*+"?|'[^']*+'?)?[^>=]*+)*>?"""
    r"|!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z))"
)
_CODE = r"(?<![^\n])(```|~~~)(?![^\n]*[^\n`]`).*?(?:\n {0,3}\2|\Z)|`[^`\n]++`"
_INLINE_TAG = r"</?[A-Za-z][\w-]*+(?:\s++[\w:-]++\s*+=[^<>]*+)?/?>"
# The first group is all of a match. Tags that follow each other make one, for speed.
_NO_PLAIN_SIGN = r"(?![!-%'-;=-~](?![\u0300-\u036f]))"  # Spares trying each choice in turn.
_HTML = re.compile(rf"(?s){_NO_PLAIN_SIGN}((?:{_TAG}\s*)+|{_SPELLINGS})")
_MARKDOWN = re.compile(rf"(?s)({_CODE}|{_INLINE_TAG}|{_SPELLINGS})")

_FRONT_MATTER = re.compile(
    r"(?s)\ufeff?\s*+(?:(---|\+\+\+)(?=[ \t]*[\r\n]).*?[\r\n](?:\1|\.\.\.)|\{\s*\".*?[\r\n]\})"
)
_TEMPLATE = re.compile(
    r"(?s)\{\{(?:[<%]\s*(/?)\s*([\w./-]+))?(?:(?!\{\{).)*?\}\}"
    r"|\{%-?\s*(end)?(\w*)(?:(?!\{%).)*?%\}|<%(?:(?!<%).)*?%>|<\?php(?:(?!<\?).)*?\?>"
)
_PROSE_WITHIN = {"if", "unless", "case", "for", "block"}  # Other pairs may enclose code.
_FORMULA = re.compile(
    r"\$\$[^$]++\$\$|\$(?:(?!\d)[^$\0]++|[^$\0]*[^$\0\s])\$(?!\d)"
    r"|\\(?:\((?:(?!\\\().)*?\\\)|\[(?:(?!\\\[).)*?\\\]"
    r"|begin(\{\w{0,9}(?:equation|align|gather|multline|array|matrix|cases|math)[\w*]*\})"
    r".*?(?:\\end\1|\Z))"
)
# What one dialect or another of Markdown gives a meaning: whatever is in brackets or braces,
# headings without a space, admonitions, definitions of abbreviations, and imports.
_DIALECTS = re.compile(
    r"\[[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*\](?:\([^()]*+\))?|\{[^{}\n]*+\}"
    r"|(?<![^\r\n])[ \t]*+(?:#|!!!|\?\?\?|:::|===|\*\[)[^\r\n]*+"
)
_ADDRESS = re.compile(r"://|www\.|@")  # Many renderers make links of these.
_MAX_ADDRESS = 300


class Prose:
    def __init__(self, source: str, is_markdown: bool) -> None:
        parts = (_MARKDOWN if is_markdown else _HTML).split(source)
        del parts[2::3]
        self._in_source = [0, *accumulate(map(len, parts))]
        parts[1::2] = [
            _BORDER if part[0] in "<`~" else _plain(part, is_markdown) for part in parts[1::2]
        ]
        self._in_text = [0, *accumulate(map(len, parts))]
        self._text = "".join(parts)
        self._lower = self._text.replace("İ", "I").lower()  # Of the same length
        self._barred = bytearray(len(source))
        for start, end in self._off_limits(source, is_markdown):
            self._barred[start:end] = b"\1" * (end - start)

    def find(self, anchor: str) -> Iterator[Span]:
        """The places in the source, in order. A phrase is found in any letter case."""
        text, wanted = self._text, " ".join(anchor.split())
        if " " in wanted:
            text, wanted = self._lower, wanted.replace("İ", "I").lower()
        at = -1
        while wanted and (at := text.find(wanted, at + 1)) >= 0:
            after = at + len(wanted)
            start, end = self._offset(at), self._offset(after, is_end=True)
            if start is None or end is None or 1 in self._barred[start:end]:
                continue
            left = text[max(at - _MAX_ADDRESS, 0) : at].rpartition(" ")[2].rpartition(_BORDER)[2]
            right = text[after : after + _MAX_ADDRESS].partition(" ")[0].partition(_BORDER)[0]
            if not (_ADDRESS.search(left + wanted + right) or left.endswith("#")):
                yield start, end

    def _offset(self, position: int, is_end: bool = False) -> int | None:
        """None within an entity or the like."""
        part = bisect_right(self._in_text, position - is_end) - 1
        within = position - self._in_text[part]
        if position == self._in_text[part + 1]:
            return self._in_source[part + 1]
        return None if part % 2 and within else self._in_source[part] + within

    def _off_limits(self, source: str, is_markdown: bool) -> Iterator[Span]:
        if front := _FRONT_MATTER.match(source):
            yield front.span()
        if any(sign in source for sign in ("{{", "{%", "<%", "<?php")):
            yield from _templates(source)
        if is_markdown:
            yield from (match.span() for match in _DIALECTS.finditer(source))
        if "$" in self._text or "\\" in self._text:
            for formula in _FORMULA.finditer(self._text):
                start, end = self._offset(formula.start()), self._offset(formula.end(), is_end=True)
                yield start or 0, end or 0


@lru_cache(maxsize=4096)
def _plain(spelled: str, is_markdown: bool) -> str:
    """As the reader would store it."""
    if is_markdown and spelled.count("\n") > 1:  # Between paragraphs
        return _BORDER
    return re.sub(r"\s+", " ", clean(f"|{html.unescape(spelled)}|")[1:-1])


def _templates(source: str) -> Iterator[Span]:
    """The tags of Hugo, Liquid and their like, and what a pair of them encloses."""
    opened: dict[str, list[int]] = {}
    for tag in _TEMPLATE.finditer(source):
        start, name = tag.start(), tag[2] or tag[4]
        if name and name not in _PROSE_WITHIN:
            starts = opened.setdefault(name, [])
            if not (tag[1] or tag[3]):
                starts.append(start)
            elif starts:
                start = starts.pop()
        yield start, tag.end()
