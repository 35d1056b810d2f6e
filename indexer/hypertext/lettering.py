"""Text for SVG, which neither wraps nor measures it: widths, line breaks and escaping."""

import re
import unicodedata
from bisect import bisect
from functools import lru_cache
from html import escape
from itertools import accumulate

FONTS = 'Helvetica,Arial,"Liberation Sans",Roboto,sans-serif'
# Where only a wider font is installed, it shrinks until its digits are as wide as Helvetica's.
FIT = "font-size-adjust:ch-width .556"
BOLD = 1.14  # How much wider bold type may be.

# What XML 1.0 cannot hold, even as a reference, and controls that it only discourages.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_UNUSUAL = re.compile("[^ !#-%(-;=?-~\xa0-\u2fff]")
_PIECES = re.compile(r"[^ /_-]*[/_-]+ ?|[^ /_-]+ ?| ")
# Up to the last likely start of a syllable: a consonant, or a group that is one, before a vowel.
_CONSONANT = r"sch|(?<!s)ch|ck|[pt]h|(?<![cpt])h|(?<!c)k|[bcdfgjl-np-tvwxz]"
_SYLLABLES = re.compile(f"..+(?=(?:{_CONSONANT})[aeiouyäöü])")
# In ems, no less than in Helvetica and the fonts with its metrics.
_ASCII = {
    0.23: "ijl'",
    0.28: " !,./:;I[\\]ft|",
    0.36: '()-r`{}"',
    0.5: "cksvxyzJ*^",
    0.56: "abdeghnopquL0123456789#$?_",
    0.67: "ABEFKPSTVXYZ&+<=>~",
    0.78: "CDGHNOQRUw",
    0.89: "mM%",
    1.02: "W@",
}


class _Widths(dict[str, float]):
    """Other scripts come from fonts that we do not know, so their widths are generous."""

    def __missing__(self, character: str) -> float:
        base, category = unicodedata.normalize("NFD", character)[0], unicodedata.category(character)
        if category in ("Mn", "Me", "Cf"):
            width = 0.0
        elif base.isascii() and base != character:
            width = max(self[base], 0.28)
        elif category == "So":
            width = 1.3
        elif character in "ßø§«»‹›„“”‚‘’–·°":
            width = 0.62
        elif character < "\u0700" and category in ("Ll", "Lo"):
            width = 0.9 if character in "æœжмфшщыюљњωφψ" else 0.66
        else:
            width = 1.05
        self[character] = width
        return width


_WIDTHS = _Widths({character: width for width, some in _ASCII.items() for character in some})


def xml_text(text: str) -> str:
    """For an element's content or a quoted attribute."""
    if not _UNUSUAL.search(text):
        return text
    return escape(_UNWRITABLE.sub("\ufffd", text)).replace("\r", "&#13;")


def ems(text: str) -> float:
    return sum(map(_WIDTHS.__getitem__, text))


@lru_cache(1 << 16)
def _word_ems(piece: str) -> float:
    return ems(piece.rstrip())


def wrap(text: str, width: float, most: int) -> list[str]:
    """At most `most` lines of `width` ems. What does not fit gives way to an ellipsis."""
    lines, used = [""], 0.0
    for piece in _PIECES.findall(" ".join(text.split())):
        needed = _word_ems(piece)
        if used and used + needed > width and (needed <= width or used > width / 2):
            if len(lines) == most:
                return _ended(lines, piece, width)
            lines.append("")
            used = 0.0
        while used + needed > width:
            if len(lines) == most:
                return _ended(lines, piece, width)
            # Three letters at least go to the next line.
            head = _fitting(piece.rstrip()[:-3], width - used - _WIDTHS["-"]) or piece[0]
            syllables = _SYLLABLES.match(piece[: len(head) + 2])
            if syllables and syllables.end() > len(head) - 5:
                head = syllables[0]
            is_spaced = head[-1].isalpha() and head[-1] < "\u0590"
            lines[-1] += head + "-" * is_spaced
            lines.append("")
            piece, used = piece[len(head) :], 0.0
            needed = _word_ems(piece)
        lines[-1] += piece
        used += needed + _WIDTHS[" "] * piece.endswith(" ")
    return [line.rstrip() for line in lines]


def _ended(lines: list[str], rest: str, width: float) -> list[str]:
    """The last line ends with a whole word, unless that leaves much of it empty."""
    last, room = lines.pop(), width - _WIDTHS["…"]
    cut = _fitting(last + rest, room)
    whole = cut.rpartition(" ")[0]
    last = whole if ems(whole) > 0.6 * room else cut
    return [*(line.rstrip() for line in lines), last.rstrip(" ,;:.-–") + "…"]


def _fitting(text: str, width: float) -> str:
    return text[: bisect([*accumulate(map(_WIDTHS.__getitem__, text))], width)]
