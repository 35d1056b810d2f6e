"""Lexicons in the database. A built-in one is loaded on first use, and when its version changes."""

import logging
from dataclasses import astuple

import numpy as np
from xxhash import xxh3_64

from indexer.languages import LANGUAGES
from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.text import lexicon as lexicons
from indexer.text.lexicon import Lexicon, Scale, WordList

ADD_TERMS = """INSERT INTO terms SELECT * FROM staged
               WHERE NOT EXISTS (SELECT FROM terms WHERE terms.id = staged.id)"""

_ARRAYS = {"form_hashes": "<i8", "form_terms": "<i4", "term_ids": "<i8", "probabilities": "<f8"}
_USABLE = "language = %s AND (imported OR version = %s)"

log = logging.getLogger("indexer")


def imported(writer: Writer) -> dict[str, str]:
    """The version of each language's own lexicon."""
    return dict(writer.fetch("SELECT language, version FROM lexicons WHERE imported ORDER BY 1"))


def versions(writer: Writer) -> str:
    own = (f"{language}: {version}" for language, version in imported(writer).items())
    return "; ".join([lexicons.built_in_version(), *own])


def load(writer: Writer, language: str) -> Lexicon:
    query = f"SELECT scale, {', '.join(_ARRAYS)} FROM lexicons WHERE {_USABLE}"
    for scale, *cells in writer.fetch(query, language, lexicons.built_in_version()):
        return Lexicon(
            language, Scale(*scale), *map(np.frombuffer, cells, _ARRAYS.values(), strict=True)
        )
    if language not in LANGUAGES:
        return lexicons.compile_lexicon(language, lexicons.built_in(language))
    log.info("loading the lexicon for %s", language)
    return install(writer, language, lexicons.built_in(language))


def ensure(writer: Writer, language: str) -> None:
    query = f"SELECT 1 FROM lexicons WHERE {_USABLE}"
    if not writer.fetch(query, language, lexicons.built_in_version()):
        load(writer, language)


def install(writer: Writer, language: str, words: WordList, origin: str | None = None) -> Lexicon:
    """`origin` names the file that the words come from, unless they are built in."""
    lexicon = lexicons.compile_lexicon(language, words)
    forms: Columns = {
        "form": words.forms,
        "term": words.terms,
        "frequency": words.frequencies,
        "language": language,
    }
    writer.replace("forms", forms, "language = %s", language)
    firsts = np.unique(lexicon.form_terms, return_index=True)[1]
    with writer.staged("terms", {"id": lexicon.term_ids, "term": words.terms.take(firsts)}):
        writer.execute(ADD_TERMS)
    cells = [getattr(lexicon, name).astype(dtype).tobytes() for name, dtype in _ARRAYS.items()]
    version = lexicons.built_in_version()
    if origin:
        version = f"{origin} ({xxh3_64(b''.join(cells) + repr(words.scale).encode()).hexdigest()})"
    writer.delete("lexicons", "language = %s", language)
    writer.execute(
        "INSERT INTO lexicons VALUES (%s, %s, %s, %s::float8[], %b, %b, %b, %b)",
        language,
        version,
        bool(origin),
        list(map(float, astuple(words.scale))),
        *cells,
    )
    return lexicon


def remove(writer: Writer, language: str) -> None:
    for table in "forms", "lexicons":
        writer.delete(table, "language = %s", language)
