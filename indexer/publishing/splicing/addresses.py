"""The address of a file as a page must write it, and which files a page links already."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, urlsplit

from indexer.sources.walk import key_of

# A generator or a server may turn `wax.md` into `wax.html`, `wax/` or `wax`.
_ENDING = re.compile(r"(?i)(?:(?:^|/)(?:_?index|readme))?(?:\.(?:md|markdown|x?html?))?/*$")
_POST_DATE = re.compile(r"(?:.*/)?\d{4}-\d\d-\d\d-")  # Jekyll moves it into the path.
# Hugo's ref and relref, Jekyll's link, post_url and relative_url, and wiki links.
_BY_NAME = re.compile(
    r"""\{\{(?:[<%]\s*(?:rel)?ref\s+(?:path=)?["`]?|\s*["']|\s*site\.\w+\s*\}\})([^"'`#\s)]+)"""
    r"|\{%-?\s*(?:link|post_url)\s+([^\s%]+)|\[\[([^\[\]|#]+)"
)
_BARE = re.compile(r"https?://[^\s<>\"')\]]*[\w/]")


class File(NamedTuple):
    """A document that is a file of the archive."""

    path: str  # Below the archive, as the file system spells it
    title: str
    url: str | None = None


class Addresses:
    """As seen from one page. `home` is where the archive lay when it was indexed.

    `is_assumed` tells that the page's <base> lies outside the archive, so that addresses hold only
    where the copy takes the archive's place.
    """

    def __init__(self, page: File, base: str, home: str) -> None:
        self._page, self._home = page, home.rstrip("/")
        self._hosts = {"", _split(page.url or "").netloc, (parts := _split(base)).netloc}
        folder, below = posixpath.dirname(page.path), _unquoted(parts.path).rpartition("/")
        if parts.netloc or parts.path.startswith("/"):
            # It stands for the deepest folder above the page that it ends with.
            while folder and not below[0].endswith(f"/{folder}"):
                folder = posixpath.dirname(folder)
            self._base, self.is_assumed = folder, not folder and below[0] != ""
        else:
            steps = below[0] + "/.." * (below[2] == "..")
            self._base = posixpath.normpath(f"{folder or '.'}/{steps}")
            self.is_assumed = self._base.split("/")[0] == ".."
        self._base = posixpath.normpath(f"{self._home}/{self._base}")
        self._paths: set[str] = set()  # What relative addresses lead to
        self._tails: set[str] = set()  # What names and addresses from the site's root end with
        self._urls: set[tuple[str, str]] = set()

    def of(self, target: File) -> str:
        return quote(os.fsencode(posixpath.relpath(f"{self._home}/{target.path}", self._base)))

    def note(self, hrefs: Iterable[str], source: str) -> None:
        """Take note of the page's links, and of those that a generator will make."""
        if "{{" in source or "{%" in source or "[[" in source:
            self._tails |= {_name("".join(groups)).lower() for groups in _BY_NAME.findall(source)}
        for href in {href.partition("#")[0] for href in hrefs}:
            scheme, host, path, *_ = _split(href)
            if scheme not in ("", "http", "https") or not (host or path):
                continue
            if host or path.startswith("/"):
                self._urls.add((host, _name(_unquoted(path))))
                if host in self._hosts:
                    self._tails.add(_name(_unquoted(path)).lower())
            elif path := _unquoted(path):
                # Served as `wax/`, a page lies one folder deeper than its file.
                deeper = [f"{self._home}/{self._page.path}"] * path.endswith("/")
                for base in self._base, *deeper:
                    self._paths.add(_name(posixpath.normpath(f"{base}/{path}")))

    def note_bare(self, text: str) -> None:
        self.note(_BARE.findall(text), "")

    def is_linked(self, target: File) -> bool:
        """In doubt, yes."""
        if _name(f"{self._home}/{target.path}") in self._paths:
            return True
        _, host, path, *_ = _split(target.url or "")
        if target.url and {(one, _name(_unquoted(path))) for one in (host, "")} & self._urls:
            return True
        name = f"/{_name(target.path).lower()}"
        names = {name, _POST_DATE.sub("/", name)}
        return any(
            name == f"/{tail}" or (tail and (name.endswith(f"/{tail}") or tail.endswith(name)))
            for tail in self._tails
            for name in names
        )


def _split(address: str) -> SplitResult:
    try:
        return urlsplit(address.strip())
    except ValueError:
        return urlsplit("")


def _unquoted(path: str) -> str:
    return unquote(path.replace("\\", "/"), errors="surrogateescape")


@lru_cache(maxsize=8192)
def _name(path: str) -> str:
    return _ENDING.sub("", key_of(path), count=1).strip("/ ")
