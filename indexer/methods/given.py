"""Texts that a caller hands over, as documents with a language. No database is involved."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, repeat
from typing import Any

import numpy as np
from msgspec.structs import replace

from indexer import arguments
from indexer.errors import SourceError, UsageError
from indexer.languages import LANGUAGES, SPACELESS_SCRIPTS, why_unsupported
from indexer.sources.fields import candidates, object_parser
from indexer.sources.options import Options
from indexer.sources.records import Document
from indexer.text.detection import spaceless_language, weigh_evidence
from indexer.text.lexicon import Lexicon, built_in, compile_lexicon

_BATCH = 1024

log = logging.getLogger("indexer")


@cache
def built_in_lexicon(language: str) -> Lexicon:
    return compile_lexicon(language, built_in(language))


def parsed(texts: Iterable[Any], layout: Options) -> Iterator[Document]:
    """A string, or a record without an id, has its position as its key."""
    if isinstance(texts, str | bytes | Mapping):
        raise UsageError("give a list of texts or records, not a single one")
    parse, parse_plain = object_parser("the texts", layout), object_parser("the texts", Options())
    has_id = cache(lambda names: "id" in candidates(names, layout))
    for position, text in enumerate(texts):
        try:
            if isinstance(text, str):
                yield parse_plain({"id": position, "text": text})
            elif isinstance(text, Mapping):
                yield parse({**text} if has_id((*text,)) else {"id": position, **text})
            else:
                raise ValueError("not a string, or a mapping with a text")
        except ValueError as error:
            raise SourceError(f"text {position}: {error}") from None


def with_languages(documents: Iterator[Document], language: str | None) -> Iterator[list[Document]]:
    """One that names none gets the given language, or else its own if clear, or else the main.

    Batches come as they are read, unless the main language has to be found first.
    """
    language = language and arguments.language(language)
    if language in SPACELESS_SCRIPTS:
        raise UsageError(why_unsupported(str(language)))
    batches: Iterable[list[Document]] = iter(lambda: list(islice(documents, _BATCH)), [])
    found: Iterator[Sequence[str | None]] = repeat([language] * _BATCH)
    if not language and (batches := list(batches)):
        evidence = [weigh_evidence([(one.title, one.body) for one in batch]) for batch in batches]
        main = list(LANGUAGES)[np.argmax(sum(one.scores.sum(axis=0) for one in evidence))]
        found = (one.languages(main) for one in evidence)
    keys: Counter[str] = Counter()
    met: set[str] = set()
    for batch, languages in zip(batches, found, strict=False):
        named = [
            replace(one, language=spaceless_language(one.title, one.body) or one.language or code)
            for one, code in zip(batch, languages, strict=False)
        ]
        keys.update(one.key for one in named)
        met.update(str(one.language) for one in named)
        yield named
    for key, count in keys.most_common(1):
        if count > 1:
            raise SourceError(f"{count} texts have the id {key[:200]!r}; give each its own")
    for code in sorted(met & SPACELESS_SCRIPTS.keys()):
        log.warning("%s", why_unsupported(code))
