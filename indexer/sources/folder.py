"""A folder of text files, one document each."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path, PurePosixPath

from indexer.errors import SourceError
from indexer.sources.options import Options
from indexer.sources.records import (
    MAX_DOCUMENT_BYTES,
    TOO_LARGE,
    Document,
    Fingerprints,
    Problem,
    Record,
    checked_key,
    one_line,
    storable,
)

EXTENSIONS = (".txt", ".text", ".md", ".markdown")

# A short first line that does not end like a sentence or a greeting, with a blank line or a rule
# below it; or one marked with "#".
_HEADING = re.compile(r"\s*(?:#+ +(.{1,150})\n|(\w.{0,149})(?<![.,;: ]) *\n(?: *|=+|-+)\n)")
_CONTROL = re.compile("[\x01-\x08\x0e-\x1a]")
_MAX_CONTROL_CHARACTERS = 20  # Among the first thousand.

log = logging.getLogger("indexer")


def reads(path: Path) -> bool:
    """Whether a file of this name is a document file, and so can be a source by itself."""
    return path.name.lower().endswith(EXTENSIONS)


def read(root: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record | Problem]:
    skipped: Counter[str] = Counter()
    for name, entry in _walk(root):
        key = unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))
        if isinstance(entry, OSError):
            yield Problem(key, entry.strerror or str(entry))
        elif not name.lower().endswith(EXTENSIONS):
            skipped[PurePosixPath(key).suffix.lower() or "without extension"] += 1
        elif entry.is_symlink() and _leads_out(entry, root):
            skipped["linked from outside"] += 1
        else:
            try:
                yield _record(key, entry, fingerprints)
            except (OSError, ValueError) as error:
                yield Problem(key, getattr(error, "strerror", None) or str(error))
    if skipped:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.most_common(8))
        log.info("%s: skipped %s; read are %s", root, kinds, " ".join(EXTENSIONS))


def _walk(root: Path) -> Iterator[tuple[str, os.DirEntry[str] | OSError]]:
    """The files that are not hidden, and the subfolders that cannot be listed."""
    folders = [""]
    while folders:
        prefix = folders.pop()
        try:
            with os.scandir(root / prefix) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            if not prefix:
                raise SourceError(f"{root}: cannot be read: {error.strerror}") from None
            yield prefix, error
            continue
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry


def _leads_out(link: os.DirEntry[str], root: Path) -> bool:
    return not Path(os.path.realpath(link)).is_relative_to(root.resolve())


def _record(key: str, entry: os.DirEntry[str], fingerprints: Fingerprints) -> Record:
    if entry.stat().st_size > MAX_DOCUMENT_BYTES:
        raise ValueError(TOO_LARGE)
    if not entry.is_file():
        raise ValueError("not a regular file")
    with open(entry, "rb", buffering=0) as file:  # noqa: PTH123
        data = file.read()
    fingerprint = fingerprints.of(key.encode() + b"\0" + data)
    document = None if fingerprint in fingerprints.keys else _parse(checked_key(key), data)
    return Record(key, fingerprint, document, entry.path)


def _parse(key: str, data: bytes) -> Document:
    from ftfy import guess_bytes  # Slow to import, and a night without changes needs none of it.

    text = storable(guess_bytes(data)[0]).removeprefix("\ufeff")
    body = text.replace("\r\n", "\n").replace("\r", "\n")
    if len(_CONTROL.findall(body, 0, 1000)) > _MAX_CONTROL_CHARACTERS:
        raise ValueError("holds binary data, not text")
    heading = _HEADING.match(body)
    title = heading[1] or heading[2] if heading else PurePosixPath(key).stem.replace("_", " ")
    return Document(key, one_line(title), body.encode())
