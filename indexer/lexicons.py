"""What the `lexicon` commands do: look words up, and put a lexicon of one's own in place."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from math import fsum
from pathlib import Path
from typing import Any

from indexer.errors import SourceError, UsageError
from indexer.languages import LANGUAGES, SPACELESS_SCRIPTS, why_unsupported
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
from indexer.text.lexicon import WordList, built_in, list_path, stem, stemmer_of
from indexer.text.words import fold, split, tidy

Row = dict[str, Any]
Query = Callable[..., list[Row]]

# In a smaller text no word can be 2^10 times as common in a document as it is there.
_USEFUL_CORPUS_WORDS = 1_000_000
_BATCH_DOCUMENTS = 512

_FORMS = """
    WITH forms AS NOT MATERIALIZED (SELECT * FROM indexer.lexicon WHERE language = %(language)s)
    SELECT form, frequency, term FROM forms
    WHERE term = coalesce((SELECT term FROM forms WHERE form = %(form)s), %(stem)s)
    ORDER BY frequency DESC, form
"""

log = logging.getLogger("indexer")


def overview(loaded: list[Row]) -> list[Row]:
    """A row per language, given the rows of `indexer.lexicons`."""
    by_language = {row["language"]: row for row in loaded}
    rows = []
    for language in sorted({*LANGUAGES, *by_language}):
        row = by_language.get(language, {})
        size = "large" if list_path(language, "large").exists() else "small"
        rows.append(
            {
                "language": language,
                "source": row["version"] if row.get("imported") else f"wordfreq, {size} list",
                "stemmer": stemmer_of(language),
                "loaded_forms": row.get("forms"),
            }
        )
    return rows


def look_up(query: Query, word: str, language: str, is_loaded: bool) -> list[Row]:
    """The word's term and all forms of it, commonest first. An unknown term has frequency 0."""
    if not is_loaded and language not in LANGUAGES:
        raise UsageError(why_unsupported(language))
    forms = fold(tidy(split([word.encode()]).spellings), language).tolist()
    if not forms:
        raise UsageError(f"{word[:60]!r} holds no word that can be looked up")
    rows = []
    for form, term in zip(forms, stem(forms, language).tolist(), strict=True):
        if is_loaded:
            found = query(_FORMS, {"language": language, "form": form, "stem": term})
        else:
            words = built_in(language)
            listed = zip(words.forms.tolist(), words.frequencies, words.terms.tolist(), strict=True)
            found = [
                {"form": f, "frequency": float(p), "term": t} for f, p, t in listed if t == term
            ]
        rows.append(
            {
                "language": language,
                "form": form,
                "term": found[0]["term"] if found else term,
                "frequency": fsum(row["frequency"] for row in found if row["form"] == form),
                "term_frequency": fsum(row["frequency"] for row in found),
                "forms": [row["form"] for row in found],
            }
        )
    return rows


def import_list(database: Database, language: str, path: Path, base_forms: Path | None) -> Row:
    counts = counting.count_entries(*wordlists.read_counts(path))
    return _install(database, language, counts, base_forms, path.name)


def build(database: Database, language: str, request: Request, base_forms: Path | None) -> Row:
    paths = list(map(str, request.sources))
    inputs = inputs_of(Collection(0, "", paths, options=Options(**request.options)), request)

    def texts() -> Iterator[bytes]:
        for source in inputs:
            for record in source.read(Fingerprints({}, {}, 0)):
                if isinstance(record, Problem):
                    log.warning("%s in %s: %s", record.key, source.name, record.message)
                elif record.document and record.document.language in (None, language):
                    yield record.document.title.encode() + b"\n" + record.document.body

    stream = texts()
    counts = counting.count_texts(iter(lambda: list(islice(stream, _BATCH_DOCUMENTS)), []))
    origin = ", ".join(path.name for path in request.sources) or "a query"
    return _install(database, language, counts, base_forms, origin)


def reset(database: Database, language: str) -> None:
    with _writing(database) as writer:
        if language not in lexicons.imported(writer):
            raise UsageError(f"the index has no lexicon of its own for {language!r}")
        lexicons.remove(writer, language)
        lexicons.ensure(writer, language)


def _install(
    database: Database, language: str, counts: counting.Counts, base_forms: Path | None, origin: str
) -> Row:
    if language in SPACELESS_SCRIPTS:
        raise UsageError(why_unsupported(language))
    if not counts[1].any():
        raise SourceError(f"{origin}: holds no words")
    table = wordlists.read_base_forms(base_forms) if base_forms else ((), ())
    words: WordList = counting.word_list(counts, language, table)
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
