"""Clustering and comparing texts that are in no index. Nothing here needs a database."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Unpack

import numpy as np

from indexer import arguments
from indexer.clustering.labels import Excerpt
from indexer.errors import SourceError, UsageError
from indexer.languages import LANGUAGES, SPACELESS_SCRIPTS, why_unsupported
from indexer.methods import options, running
from indexer.methods.documents import MAX_TEXT_BYTES, Documents, refuse_beyond
from indexer.methods.files import read_snippets
from indexer.methods.options import Clustering, MethodArguments, TreeArguments
from indexer.methods.overlap import overlaps
from indexer.ragged import Array, Ragged
from indexer.settings import Settings
from indexer.similarity.descriptors import describe
from indexer.similarity.vectors import Part
from indexer.sources.fields import candidates, object_parser
from indexer.sources.options import Options
from indexer.sources.records import Document
from indexer.text.detection import spaceless_language, weigh_evidence
from indexer.text.lexicon import Lexicon, built_in, compile_lexicon
from indexer.text.vocabulary import resolve

Source = str | os.PathLike[str] | Iterable[str | Mapping[str, Any]]

log = logging.getLogger("indexer")


def cluster_snippets(
    snippets: Source,
    method: str = options.TOPICS,
    *,
    language: str | None = None,
    fields: Mapping[str, str] | None = None,
    input_format: str | None = None,
    **given: Unpack[MethodArguments],
) -> Clustering:
    """Cluster strings, records with `id`, `title` and `text`, or the snippets in a file.

    A cluster's `document_ids` are positions among the snippets, from 0. So are missing keys.
    """
    chosen = options.of_method(method, given)
    texts = Snippets(snippets, language, fields, input_format)
    clusters = running.cluster(texts, chosen)
    rows = [
        {
            "id": number,
            "parent_id": None if cluster.parent is None else cluster.parent + 1,
            "label": cluster.label,
            "size": len(members),
            "score": cluster.score,
            "key_terms": list(cluster.key_terms),
            "keys": [texts.keys[row] for row in members],
            "document_ids": members,
        }
        for number, cluster in enumerate(clusters, 1)
        for members in [cluster.members.tolist()]
    ]
    left_out = running.left_out(clusters, len(texts)).tolist()
    return Clustering(method, rows, [texts.keys[row] for row in left_out])


def overlap_snippets(
    snippets: Source,
    keys: Iterable[str | int] = (),
    *,
    language: str | None = None,
    fields: Mapping[str, str] | None = None,
    input_format: str | None = None,
    **given: Unpack[TreeArguments],
) -> list[dict[str, Any]]:
    """The suffix-tree similarity of each pair of `keys`, or of all snippets, in the tree of all."""
    chosen = options.of_overlap(given)
    texts = Snippets(snippets, language, fields, input_format)
    rows = {key: row for row, key in enumerate(texts.keys)}
    wanted = dict.fromkeys(map(str, keys)) or rows
    for key in sorted(wanted.keys() - rows.keys()):
        raise UsageError(f"there is no snippet with the key {key[:200]!r}")
    return overlaps(texts, {rows[key]: {"key": key} for key in wanted}, chosen)


class Snippets(Documents):
    settings = Settings()

    def __init__(
        self,
        source: Source,
        language: str | None,
        fields: Mapping[str, str] | None,
        input_format: str | None,
    ) -> None:
        language = language and arguments.language(language)
        if language in SPACELESS_SCRIPTS:
            raise UsageError(why_unsupported(str(language)))
        reading = arguments.source_options({"fields": fields, "input_format": input_format})
        is_file = isinstance(source, str | os.PathLike)
        documents, size = [], 0
        for one in read_snippets(source, reading) if is_file else _parsed(source, reading):  # type: ignore[arg-type]
            refuse_beyond(size := size + len(one.body), MAX_TEXT_BYTES, "bytes")
            documents.append(one)
        self.keys = [one.key for one in documents]
        for key, count in Counter(self.keys).most_common(1):
            if count > 1:
                raise SourceError(f"{count} snippets have the id {key[:200]!r}; give each its own")
        self.sizes = np.array([len(one.body) + len(one.title) for one in documents], np.int64)
        self._documents = _with_languages(documents, language)

    def read(self, rows: Array) -> Sequence[Document]:
        return [self._documents[row] for row in rows]

    def excerpts(self, rows: list[int]) -> Sequence[Excerpt]:
        documents = (self._documents[row] for row in rows)
        return [Excerpt(one.title, one.body.decode(), str(one.language)) for one in documents]

    def lexicon(self, language: str) -> Lexicon:
        return _built_in(language)

    def parts(self) -> list[Part]:
        parts = []
        for batch in self.batches():
            vocabulary = resolve([batch.words], self.lexicon(batch.language))
            terms, text = vocabulary.terms, vocabulary.spelling_terms[vocabulary.running_text(0)]
            stopped = np.zeros(len(terms.ids), bool)
            vectors = describe(Ragged(batch.words.offsets, text), terms, stopped, self.settings)
            parts.append(Part(batch.rows, vectors, terms.ids))
        return parts


@cache
def _built_in(language: str) -> Lexicon:
    return compile_lexicon(language, built_in(language))


def _parsed(snippets: Iterable[Any], reading: Mapping[str, Any]) -> Iterator[Document]:
    layout = Options(**reading)
    parse, parse_plain = object_parser("snippets", layout), object_parser("snippets", Options())
    has_id = cache(lambda names: "id" in candidates(names, layout))
    for position, snippet in enumerate(snippets):
        try:
            if isinstance(snippet, str):
                yield parse_plain({"id": position, "text": snippet})
            elif isinstance(snippet, Mapping):
                yield parse({**snippet} if has_id((*snippet,)) else {"id": position, **snippet})
            else:
                raise ValueError("not a string, or a mapping with a text")
        except ValueError as error:
            raise SourceError(f"snippet {position}: {error}") from None


def _with_languages(documents: list[Document], language: str | None) -> list[Document]:
    """One that names none gets the given language, or else its own if clear, or else the main."""
    languages: Sequence[str | None] = [language] * len(documents)
    if documents and not language:
        evidence = weigh_evidence([(one.title, one.body) for one in documents])
        languages = evidence.languages(list(LANGUAGES)[evidence.scores.sum(axis=0).argmax()])
    named = [
        one._replace(language=spaceless_language(one.title, one.body) or one.language or found)
        for one, found in zip(documents, languages, strict=True)
    ]
    for code in sorted({str(one.language) for one in named} & SPACELESS_SCRIPTS.keys()):
        log.warning("%s", why_unsupported(code))
    return named
