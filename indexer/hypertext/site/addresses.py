"""Where each page lies, relative to the site's root.

Addresses are lower-case ASCII, so they need no quoting and no file system confuses two of them.
"""

import re
import unicodedata
from collections.abc import Container
from hashlib import blake2b
from urllib.parse import urlsplit

import regex

ROOT_FROM_DOCUMENT = "../../"

_SLUG_LENGTH = 48
_SHORT_HASH = 12  # Hexadecimal digits. The first two name a folder.
_MARKS = regex.compile(r"\p{M}+")
_EXTENSION = re.compile(r"\.[a-z]{2,8}$")
_NO_SLUG = re.compile("[^a-z0-9]+")
_WEB = re.compile(r"(?i)(https?://[^\x00-\x1f\\/]++)[^\x00-\x1f\\]*")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def plain(text: str) -> str:
    """Without case and accents, for sorting and searching. `search.js` does the same."""
    if text.isascii():
        return text.lower()
    lower = _MARKS.sub("", unicodedata.normalize("NFKD", text)).lower()
    return lower.replace("ß", "ss").replace("ς", "σ")


def of_document(collection: str, key: str, taken: Container[str] = ()) -> str:
    """It depends on these two alone, unless an older document's short hash has taken it."""
    digest = blake2b(f"{collection}\0{key}".encode(), digest_size=16).hexdigest()
    name = plain(_EXTENSION.sub("", key.lower()).translate(_UMLAUTS))
    slug = _NO_SLUG.sub("-", name)[-_SLUG_LENGTH:].strip("-")
    start = f"documents/{digest[:2]}/{slug}{'-' * bool(slug)}"
    short = f"{start}{digest[2:_SHORT_HASH]}.html"
    return f"{start}{digest[2:]}.html" if short in taken else short


def of_original(document: str, extension: str) -> str:
    return f"originals/{document.removeprefix('documents/').removesuffix('html')}{extension}"


def of_topic(topic_id: int) -> str:
    return f"topics/{topic_id}.html"


def of_letter(letter: str) -> str:
    name = letter if letter.isascii() else f"u{ord(letter):04x}"
    return f"a-z/{name if letter.isalpha() else 'other'}.html"


def of_page(first: str, number: int) -> str:
    """Pages are counted from 0."""
    return f"{first.removesuffix('.html')}-{number + 1}.html" if number else first


def root_from(address: str) -> str:
    return "../" * address.count("/")


def host_of(url: str | None) -> str | None:
    """None unless the URL is a web address, and so safe to link to."""
    web = _WEB.fullmatch(url or "")
    try:
        return urlsplit(web[1]).hostname if web else None  # Without the path, its cache serves.
    except ValueError:
        return None
