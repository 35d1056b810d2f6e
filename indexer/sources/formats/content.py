"""What every format's parser returns or raises, and the plain form of text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

lazy import chardet

from indexer.sources.records import storable

ENCRYPTED = "encrypted; save a copy without the password"
MAX_DEPTH = 1_000
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH:,} levels"

_REPLACEMENTS = {
    **dict.fromkeys("\v\x85\u2028", "\n"),
    **dict.fromkeys("\f\u2029", "\n\n"),
    **dict.fromkeys("\xa0\u202f", " "),
    "\u2011": "-",
}
# Whatever else matches is dropped: controls, colour codes, and what is no character.
_UNWANTED = re.compile(
    "[\x01-\x08\v\f\x0e-\x1f\x7f-\xa0\u2011\u2028\u2029\u202f\ud800-\udfff\ufffe]"
    "(?:(?<=\x1b)\\[[0-9;]*m)?"
)
_GAP = re.compile(r"\n\s*\n")

# The comments around the list that `indexer link` adds to a page, which is no part of its text.
RELATED_START, RELATED_END = "<!-- indexer:related -->", "<!-- /indexer:related -->"
RELATED = re.compile(f"{RELATED_START}(?s:(?!<!--).)*?{RELATED_END}")


class UnreadableError(Exception):
    """These bytes give no document. The message names the cause."""


class PassingError(Exception):
    """The file may be readable another night."""


@dataclass
class Content:
    body: str
    title: str = ""  # From metadata, so perhaps junk.
    heading: str = ""
    date: str = ""
    date_is_stated: bool = False  # By the author, who would want to know if it is unusable.
    language: str = ""
    url: str = ""
    aliases: Sequence[str] = ()
    metadata: dict[str, object] = field(default_factory=dict)
    draft: bool = False
    if_empty: str = "holds no text"


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")


def encoding_of(data: bytes) -> str:
    # Left out are encodings that nobody saves in, but that short or ASCII texts can resemble.
    era = chardet.EncodingEra
    encoding = chardet.detect(
        data,
        encoding_era=era.MODERN_WEB | era.LEGACY_ISO | era.LEGACY_MAC,
        exclude_encodings=["hz", "utf-7"],
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )["encoding"]
    if not encoding:
        raise UnreadableError("holds binary data, not text")
    return encoding


def without_related(markup: str) -> str:
    return RELATED.sub("", markup)


def clean(text: str) -> str:
    """Storable, without control characters, and with one blank line between paragraphs."""
    text = _UNWANTED.sub(lambda match: _REPLACEMENTS.get(match[0], ""), text)
    return _GAP.sub("\n\n", storable(text)).strip()
