"""A file's title: from its metadata, else its first heading, else its name."""

import re

from indexer.sources.formats.content import Content, clean
from indexer.sources.records import MAX_TITLE

# What programs write where the author gave no title.
_JUNK = re.compile(
    r"microsoft (word|powerpoint|excel) - .*|.*\.(docx?|odt|rtf|pdf|txt|html?|dvi|indd|qxd|pptx?)"
    r"|(untitled|unbenannt\w*|ohne titel|<?no title>?|(new |neue[sr]? )?(do[ck]ument|page|seite))"
    r"( document| dokument| page)?[ -]*\d*|tit(le|el)|\W*",
    re.IGNORECASE,
)


def title_of(key: str, content: Content) -> str:
    title, heading = plain(content.title), plain(content.heading)
    if not _JUNK.fullmatch(title.partition(" — ")[0]):
        return title
    return heading or _name(key)


def plain(title: str) -> str:
    return " ".join(clean(title).split())[:MAX_TITLE]


def _name(key: str) -> str:
    *folders, name = key.split("/")
    stem = name.rpartition(".")[0] or name
    if folders and stem.lower() in ("index", "_index"):
        stem = folders[-1]
    stem = stem.removeprefix("Microsoft Word - ")
    return plain(re.sub(r"_|%20" if " " in stem else r"_|%20|(?<!\d)-|-(?!\d)", " ", stem)) or name
