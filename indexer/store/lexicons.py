"""Lexicons in the database: loaded on first use, and again when their version changes."""

import logging

import numpy as np

from indexer.store.binary import Columns
from indexer.store.writer import Writer
from indexer.text.lexicon import Lexicon, built_in, built_in_version, compile_lexicon

_ARRAYS = {"form_hashes": "<i8", "form_terms": "<i4", "term_ids": "<i8", "probabilities": "<f8"}

log = logging.getLogger("indexer")


def load(writer: Writer, language: str) -> Lexicon:
    query = f"SELECT {', '.join(_ARRAYS)} FROM lexicons WHERE language = %s AND version = %s"
    for cells in writer.fetch(query, language, built_in_version()):
        return Lexicon(language, *map(np.frombuffer, cells, _ARRAYS.values()))
    return _install(writer, language)


def ensure(writer: Writer, language: str) -> None:
    if not writer.fetch("SELECT 1 FROM lexicons WHERE language = %s", language):
        _install(writer, language)


def _install(writer: Writer, language: str) -> Lexicon:
    log.info("loading the lexicon for %s", language)
    words = built_in(language)
    lexicon = compile_lexicon(language, words)
    forms: Columns = {
        "form": words.forms,
        "term": words.terms,
        "frequency": words.frequencies,
        "language": language,
    }
    writer.replace("forms", forms, "language = %s", language)
    firsts = np.unique(lexicon.form_terms, return_index=True)[1]
    writer.stage("terms", {"id": lexicon.term_ids, "term": words.terms.take(firsts)})
    writer.execute("INSERT INTO terms SELECT * FROM staged EXCEPT ALL SELECT * FROM terms")
    cells = [getattr(lexicon, name).astype(dtype).tobytes() for name, dtype in _ARRAYS.items()]
    writer.delete("lexicons", "language = %s", language)
    writer.execute(
        "INSERT INTO lexicons VALUES (%s, %s, %b, %b, %b, %b)", language, built_in_version(), *cells
    )
    return lexicon
