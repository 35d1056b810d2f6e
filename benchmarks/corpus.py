"""A corpus is `NAME.jsonl[.xz|.gz]`, with an optional `NAME.truth.jsonl[.xz|.gz]` beside it.

A corpus record has `id`, `title` and `text`. A truth record has `id` and any of `label`, `inline`
and `see_also`; the last two list the ids that the document's editors linked to.
"""

import gzip
import json
import lzma
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import islice
from pathlib import Path
from typing import Any

SUFFIXES = (".jsonl", ".jsonl.xz", ".jsonl.gz")

_STOP_WORDS = {
    "de": ("der", "die", "das", "und", "ist", "nicht", "von", "mit"),
    "en": ("the", "and", "of", "to", "is", "that", "with", "for"),
}
_LANGUAGE_SAMPLE = 500  # Documents, spread evenly over the corpus.

LANGUAGES = tuple(_STOP_WORDS)


@dataclass(frozen=True)
class Corpus:
    keys: list[str]
    texts: list[str]  # Title and text together, in the order of `keys`.


@dataclass(frozen=True)
class Truth:
    """What editors said, by key. A document of which they said nothing is left out."""

    labels: dict[str, str]
    inline: dict[str, list[str]]
    see_also: dict[str, list[str]]


def corpus_name(path: Path) -> str:
    return path.name.rpartition(".jsonl")[0]


def load_corpus(path: Path) -> Corpus:
    keys, texts = [], []
    for record in read_records(path):
        keys.append(str(record["id"]))
        texts.append(f"{record.get('title') or ''}\n{record['text']}")
    return Corpus(keys, texts)


def load_truth(corpus_path: Path) -> Truth:
    """The truth beside a corpus; empty if there is none."""
    paths = (corpus_path.with_name(f"{corpus_name(corpus_path)}.truth{end}") for end in SUFFIXES)
    path = next((path for path in paths if path.exists()), None)
    records = {str(record["id"]): record for record in read_records(path)} if path else {}

    def links(kind: str) -> dict[str, list[str]]:
        return {key: list(map(str, row[kind])) for key, row in records.items() if row.get(kind)}

    labels = {
        key: str(row["label"]) for key, row in records.items() if row.get("label") not in (None, "")
    }
    return Truth(labels, links("inline"), links("see_also"))


def guess_language(corpus: Corpus) -> str:
    """The language whose stop words are commonest."""
    sample = corpus.texts[:: max(1, len(corpus.texts) // _LANGUAGE_SAMPLE)]
    counts = Counter(word for text in sample for word in re.findall(r"\w+", text.lower()))
    return max(LANGUAGES, key=lambda language: sum(counts[word] for word in _STOP_WORDS[language]))


def unpack(path: Path, target: Path, limit: int | None = None) -> None:
    """Write the corpus, or its first `limit` records, as plain JSON Lines."""
    with _open(path) as packed, target.open("wb") as plain:
        if limit is None:
            shutil.copyfileobj(packed, plain)
        else:
            plain.writelines(islice(packed, limit))


def read_records(path: Path) -> Iterator[dict[str, Any]]:
    with _open(path) as lines:
        yield from (json.loads(line) for line in lines if line.strip())


def _open(path: Path) -> BufferedIOBase:
    if path.suffix == ".xz":
        return lzma.open(path)
    if path.suffix == ".gz":
        return gzip.open(path)
    return path.open("rb")
