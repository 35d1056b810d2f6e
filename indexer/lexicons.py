"""Putting a lexicon of one's own in place."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from indexer import arguments
from indexer.arguments import Location
from indexer.errors import SourceError, UsageError
from indexer.languages import SPACELESS_SCRIPTS, why_unsupported
from indexer.request import Request
from indexer.sources import wordlists
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Problem
from indexer.stages.collections import Collection
from indexer.stages.inputs import inputs_of
from indexer.store import lexicons, runs, versions
from indexer.store.database import Database
from indexer.store.writer import Writer
from indexer.text import counting

# In a smaller text no word can be 2^10 times as common in a document as it is there.
_USEFUL_CORPUS_WORDS = 1_000_000
_BATCH_DOCUMENTS = 512

log = logging.getLogger("indexer")


def import_list(
    database: Database, language: str, path: Path, base_forms: Location | None
) -> dict[str, Any]:
    def count() -> counting.Counts:
        return counting.count_entries(*wordlists.read_counts(path))

    origin = arguments.text(path.name)
    return _install(database, arguments.language(language), count, base_forms, origin)


def build(
    database: Database, language: str, request: Request, base_forms: Location | None
) -> dict[str, Any]:
    language = arguments.language(language)
    paths = list(map(str, request.sources))
    inputs = inputs_of(Collection(0, "", paths, options=Options(**request.options)), request)

    def texts() -> Iterator[bytes]:
        for source in inputs:
            for record in source.read(Fingerprints({}, {}, 0)):
                if isinstance(record, Problem):
                    log.warning("%s in %s: %s", record.key, source.name, record.message)
                elif record.document and record.document.language in (None, language):
                    yield record.document.title.encode() + b"\n" + record.document.body

    def count() -> counting.Counts:
        stream = texts()
        return counting.count_texts(iter(lambda: list(islice(stream, _BATCH_DOCUMENTS)), []))

    origin = ", ".join(path.name for path in request.sources) or "a query"
    return _install(database, language, count, base_forms, origin)


def reset(database: Database, language: str) -> None:
    with _writing(database) as writer:
        if language not in lexicons.imported(writer):
            raise UsageError(f"the index has no lexicon of its own for {language!r}")
        lexicons.remove(writer, language)
        lexicons.ensure(writer, language)


def _install(
    database: Database,
    language: str,
    count: Callable[[], counting.Counts],
    base_forms: Location | None,
    origin: str,
) -> dict[str, Any]:
    """Counting may take long, so all that can be refused without it comes first."""
    if language in SPACELESS_SCRIPTS:
        raise UsageError(why_unsupported(language))
    table = wordlists.read_base_forms(arguments.path(base_forms)) if base_forms else ((), ())
    if not (counts := count())[1].any():
        raise SourceError(f"{origin}: holds no words")
    words = counting.word_list(counts, language, table)
    total = round(words.scale.corpus_words)
    if total < _USEFUL_CORPUS_WORDS:
        log.warning(
            "%s counts only %s words; expect few descriptors and edges", origin, f"{total:,}"
        )
    with _writing(database) as writer:
        terms = len(lexicons.install(writer, language, words, origin).term_ids)
    return {"language": language, "forms": len(words.forms), "terms": terms, "words": total}


@contextmanager
def _writing(database: Database) -> Iterator[Writer]:
    with runs.exclusive(database) as connection:
        versions.upgrade(database, connection)
        with Writer(connection) as writer:
            yield writer
            writer.index("forms", "terms")
            writer.commit()
        runs.tidy(connection)
