"""Word documents: the text with tracked changes accepted, tables, text boxes and notes."""

import io
import re
from zipfile import ZipFile

from indexer.sources.formats.content import ENCRYPTED, Content, UnreadableError
from indexer.sources.formats.zipped import OLE, Paragraphs, events, properties

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box stands twice, the second time as a fallback for older programs.
_SKIPPED = {"Fallback", "del", "moveFrom", "pPrChange", "rPr", "tabs"}


def parse(data: bytes) -> Content:
    if data.startswith(OLE):
        encrypted = "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadableError(ENCRYPTED if encrypted else "an older Word file; rename it to .doc")
    archive = ZipFile(io.BytesIO(data))
    parts = [name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)]
    if not parts:
        raise ValueError("no Word document inside")
    headings = _heading_styles(archive)
    paragraphs = Paragraphs()
    for part in parts[0], "word/footnotes.xml", "word/endnotes.xml":
        for name, attributes, text in events(archive, part, _SKIPPED):
            if text:
                paragraphs.add(text if name == "t" else "")
            elif name == "p":
                paragraphs.open()
            elif name == "/p":
                paragraphs.close()
            elif name == "pStyle" and attributes.get("val") in headings:
                paragraphs.mark_heading()
            elif name in _CHARACTERS:
                paragraphs.add(_CHARACTERS[name])
    about = properties(archive, "docProps/core.xml")
    return paragraphs.content(
        about.get("title", ""), about.get("created", ""), about.get("creator")
    )


def _heading_styles(archive: ZipFile) -> set[str]:
    """Word translates a style's id ("berschrift1"), but not its name."""
    found, style = set(), ""
    for name, attributes, _ in events(archive, "word/styles.xml", {"latentStyles", "rPr", "pPr"}):
        style = attributes.get("styleId", style)
        if name == "name" and re.fullmatch(r"title|heading \d", attributes.get("val", "").lower()):
            found.add(style)
    return found
