"""OpenDocument texts: the text with tracked changes accepted, tables, frames and notes."""

import io
import re
from zipfile import ZipFile

from indexer.sources.formats.content import ENCRYPTED, Content, UnreadableError
from indexer.sources.formats.zipped import Paragraphs, events, properties

_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_SKIPPED = {"annotation", "tracked-changes", "note-citation", "binary-data", "desc", "number"}


def parse(data: bytes) -> Content:
    archive = ZipFile(io.BytesIO(data))
    if any(event.name == "encryption-data" for event in events(archive, "META-INF/manifest.xml")):
        raise UnreadableError(ENCRYPTED)
    if "content.xml" not in archive.namelist():
        raise ValueError("no OpenDocument text inside")
    headings = {"Title", "Heading_20_1"}
    paragraphs = Paragraphs()
    for name, attributes, text in events(archive, "content.xml", _SKIPPED):
        if text:
            paragraphs.add(re.sub(r"[ \t\n]+", " ", text))
        elif name in ("p", "h"):
            paragraphs.open()
            if name == "h" or attributes.get("style-name") in headings:
                paragraphs.mark_heading()
        elif name in ("/p", "/h"):
            paragraphs.close()
        elif name == "style" and attributes.get("parent-style-name") in headings:
            headings.add(attributes["name"])
        elif name in _CHARACTERS:
            paragraphs.add(_CHARACTERS[name])
    about = properties(archive, "meta.xml")
    return paragraphs.content(
        about.get("title", ""), about.get("creation-date", ""), about.get("initial-creator")
    )
