"""Copies of the files that documents were read from."""

import io
import logging
import os
import zipfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from indexer.errors import SourceError, UsageError
from indexer.hypertext.output import Output, first_of
from indexer.hypertext.site import addresses
from indexer.hypertext.site.catalogue import Entry, Original
from indexer.hypertext.site.documents import Document
from indexer.request import STDIN
from indexer.sources import folder
from indexer.sources.formats import MBOX, format_of
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Problem
from indexer.sources.walk import key_of, walk
from indexer.stages import collections
from indexer.stages.collections import Collection
from indexer.stages.differences import hashing
from indexer.store.writer import Writer

# What no browser executes, with the extension under which no server has to guess a type.
# Anything else is packed into a ZIP file: a link's `download` does not guard the address itself.
_HARMLESS = {name: name for name in ("pdf", "docx", "odt", "doc", "rtf")}
_HARMLESS |= dict.fromkeys(("txt", "text", "md", "markdown"), "txt")

log = logging.getLogger("indexer")


class Originals:
    """Copies a file only if it holds one document and has the very bytes that were indexed."""

    def __init__(self, reader: Writer, output: Output, names: set[str]) -> None:
        self._reader, self._output = reader, output
        self._paths: dict[tuple[str, str], Path] = {}
        self._hashing: dict[str, tuple[Options, Fingerprints]] = {}
        self._changed: list[Path] = []
        for collection in collections.stored(reader):
            if collection.name in names:
                try:
                    self._find(collection)
                except SourceError as error:
                    log.warning(
                        "%s; the site offers no copies from there", str(error).split(";")[0]
                    )

    def copy(self, documents: Sequence[Document], entries: dict[int, Entry]) -> dict[int, Original]:
        """Documents that have a web address are left out."""
        own = {
            one.id: one
            for one in documents
            if (one.collection, one.key) in self._paths and not addresses.host_of(one.url)
        }
        query = "SELECT document_id, fingerprint FROM fingerprints WHERE document_id = ANY(%s)"
        copies = {}
        for number, fingerprint in self._reader.fetch(query, list(own)) if own else []:
            if (data := self._read(own[number], fingerprint)) is not None:
                name = own[number].key.rpartition("/")[2]
                extension = _HARMLESS.get(name.rpartition(".")[2].lower(), "zip")
                if extension == "zip":
                    name, data = f"{name}.zip", _zipped(name, data)
                address = addresses.of_original(entries[number].address, extension)
                self._output.write(address, data)
                copies[number] = Original(address, name, is_download=extension != "pdf")
        return copies

    def report(self) -> None:
        if self._changed:
            files = first_of(self._changed)
            log.warning("%s: not as it was indexed, so not copied; first do: indexer run", files)

    def _find(self, collection: Collection) -> None:
        options = collection.options
        paths: dict[tuple[str, str], Path] = {}
        for root in map(Path, collection.sources):
            if root.is_dir():
                files = [
                    one for one in walk(root, options, Counter()) if not isinstance(one, Problem)
                ]
                paths |= {(collection.name, key): Path(path) for key, path in files}
            elif folder.reads(root) and not options.input_format:
                paths[collection.name, key_of(root.name)] = root
            elif root.is_absolute() and not root.suffix and not root.exists():
                raise SourceError(f"{root}: no such folder")
        if paths:
            self._hashing[collection.name] = options, hashing(self._reader, collection)
            self._paths |= paths

    def _read(self, document: Document, fingerprint: int) -> bytes | None:
        path = self._paths[document.collection, document.key]
        reading = self._hashing[document.collection]
        if not (kind := format_of(path.name)) or kind is MBOX:
            return None
        with suppress(OSError):
            if path.is_file() and path.stat().st_size <= kind.max_bytes:
                data = path.read_bytes()
                if folder.fingerprint_of(document.key, data, *reading) == fingerprint & ~1:
                    return data
        self._changed.append(path)
        return None


def refuse_sources(reader: Writer, out: Path) -> None:
    """A site in a source's own folder would be indexed, and its marker hides a subfolder."""
    out = out.resolve()
    below = "SELECT 1 FROM documents WHERE collection_id = %s AND starts_with(key, %s) LIMIT 1"
    for collection in collections.stored(reader):
        for source in (Path(path).resolve() for path in collection.sources if path != STDIN):
            prefix = f"{key_of(os.path.relpath(out, source))}/"
            is_inside = out.is_relative_to(source)
            if source.is_relative_to(out) or (
                is_inside and reader.fetch(below, collection.id, prefix)
            ):
                raise UsageError(
                    f"{out}: holds sources of the collection {collection.name!r}; "
                    "give the site a folder of its own"
                )


def _zipped(name: str, data: bytes) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name.replace("\\", "_")), data)  # With a fixed date.
    return packed.getvalue()
