"""A folder of document files, or one such file."""

import logging
import os
import stat
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from indexer.errors import SourceError
from indexer.sources.formats import MBOX, Format, Outcome, format_of, mbox
from indexer.sources.formats.content import UnreadableError
from indexer.sources.options import Options
from indexer.sources.pool import Bundled, Pool
from indexer.sources.records import (
    MAX_KEY_BYTES,
    Document,
    Fingerprints,
    Problem,
    Record,
    checked_key,
)
from indexer.sources.walk import key_of, walk

# How far reading may run ahead of a file that is still being parsed.
_AHEAD_FILES, _AHEAD_BYTES = 1_000, 200_000_000
_RECORD_FILES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx"}

log = logging.getLogger("indexer")


class _Item(NamedTuple):
    """The bytes of one document: a file, or a message in a mailbox."""

    key: str
    path: str
    kind: Format
    data: bytes


class _Parsing(NamedTuple):
    key: str
    path: str
    fingerprint: int
    outcome: Outcome | Future[Outcome] | Bundled


def reads(path: Path) -> bool:
    """Whether a file of this name is a document file, and so can be a source by itself."""
    return format_of(path.name) is not None


def fingerprint_of(key: str, data: bytes, options: Options, fingerprints: Fingerprints) -> int:
    """Of a file or a message. The lowest bit is left clear."""
    return fingerprints.of(f"{key}\0{options.drafts} {options.date_order}\0".encode() + data) & ~1


def read(path: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record | Problem]:
    """Everything in a fixed order. Bytes whose fingerprint is known are not parsed."""
    queue: deque[tuple[Record | Problem | _Parsing, int]] = deque()
    ahead = 0
    with closing(Pool(options)) as pool:
        for item in _items(path, options):
            if isinstance(item, Problem):
                # A path that is too long for a document's key is too long for a problem's as well.
                short = item.key.encode()[:MAX_KEY_BYTES].decode(errors="ignore")
                queue.append((item._replace(key=short), 0))
                continue
            key, place, kind, data = item
            fingerprint = fingerprint_of(key, data, options, fingerprints)
            if fingerprint in fingerprints.drafts:
                fingerprints.drafts_met.add(fingerprint)
            elif known := _known(key, place, fingerprint, fingerprints):
                queue.extend((result, 0) for result in known)
            else:
                outcome = pool.parse(kind, key, data)
                queue.append((_Parsing(key, place, fingerprint, outcome), len(data)))
                ahead += len(data)
            while queue and (
                len(queue) > _AHEAD_FILES or ahead > _AHEAD_BYTES or _is_done(queue[0][0])
            ):
                entry, size = queue.popleft()
                ahead -= size
                yield from _results(entry, fingerprints)
        for entry, _ in queue:
            yield from _results(entry, fingerprints)


def parse_file(path: Path) -> list[Document]:
    """The documents in one file, a draft included. Raises SourceError if none has any text."""
    if not reads(path):
        raise SourceError(f"{path}: not a kind of file that can be read as a document")
    results = list(read(path, Options(drafts=True), Fingerprints({}, {}, 0)))
    documents = [one.document for one in results if isinstance(one, Record) and one.document]
    if not any(document.body for document in documents):
        causes = (one.message for one in results if isinstance(one, Problem))
        raise SourceError(f"{path}: {next(causes, 'holds no text')}")
    return documents


def _known(key: str, path: str, fingerprint: int, known: Fingerprints) -> list[Record | Problem]:
    """The last bit marks a document that came with a problem, so that neither is known alone."""
    if fingerprint in known.keys:
        return [Record(key, fingerprint, None, path)]
    if fingerprint in known.problems:
        return [Problem(key, known.problems[fingerprint], fingerprint)]
    if (marked := fingerprint | 1) in known.keys and marked in known.problems:
        return [Record(key, marked, None, path), Problem(key, known.problems[marked], marked)]
    return []


def _is_done(entry: Record | Problem | _Parsing) -> bool:
    return (
        not isinstance(entry, _Parsing)
        or isinstance(entry.outcome, Outcome)
        or entry.outcome.done()
    )


def _results(entry: Record | Problem | _Parsing, known: Fingerprints) -> Iterator[Record | Problem]:
    if not isinstance(entry, _Parsing):
        yield entry
        return
    key, path, fingerprint, outcome = entry
    document, problem, lasting = outcome if isinstance(outcome, Outcome) else outcome.result()
    fingerprint |= bool(document and problem)
    if document:
        yield Record(key, fingerprint, document, path)
    if problem:
        yield Problem(key, problem, fingerprint if lasting else None)
    elif not document:
        known.drafts_met.add(fingerprint)


def _items(root: Path, options: Options) -> Iterator[_Item | Problem]:
    skipped: Counter[str] = Counter()
    for file in walk(root, options, skipped) if root.is_dir() else [(key_of(root.name), str(root))]:
        if isinstance(file, Problem):
            yield file
        elif kind := format_of(file[0].rpartition("/")[2]):
            try:
                yield from _contents(*file, kind)
            except OSError as error:
                yield Problem(file[0], f"cannot be read: {error.strerror}")
            except (UnreadableError, ValueError) as error:
                yield Problem(file[0], str(error))
        else:
            skipped[Path(file[0]).suffix.lower() or "without extension"] += 1
    if skipped:
        counts = [f"{count:,} {kind}" for kind, count in skipped.most_common(12)]
        if others := sum(count for _, count in skipped.most_common()[12:]):
            counts.append(f"{others:,} others")
        records = " ".join(sorted(_RECORD_FILES & skipped.keys()))
        hint = f"; to read a file of records ({records}), name it as a source" if records else ""
        log.info("%s: skipped %s%s", root, ", ".join(counts), hint)


def _contents(key: str, path: str, kind: Format) -> Iterator[_Item | Problem]:
    too_large = f"larger than the limit of {kind.max_bytes // 10**6} MB for one document"
    status = os.stat(path)  # noqa: PTH116
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("not a regular file")
    if kind is not MBOX and status.st_size > kind.max_bytes:
        raise UnreadableError(too_large)
    with open(path, "rb", buffering=-1 if kind is MBOX else 0) as file:  # noqa: PTH123
        if kind is not MBOX:
            yield _Item(checked_key(key), path, kind, file.read())
            return
        for name, data in mbox.messages(file, kind.max_bytes):
            inner = checked_key(f"{key}#{name}")
            fits = len(data) <= kind.max_bytes
            yield _Item(inner, path, kind, data) if fits else Problem(inner, too_large)
