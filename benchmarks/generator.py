"""Grow a large archive from real corpora, with a vocabulary and subjects that grow with it.

A subject is a group of real documents with one label, in one of several *editions*. An edition
swaps half of the content words, the same way throughout: a listed word for another of about the
same frequency, and an unlisted one for a new compound. A document takes the first half of one
real document's sentences and the second half of another's from its group. So lengths, word
frequencies, bursts and set phrases are real, each edition brings new words and new subjects, and
editions overlap in the words that they keep.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.corpus import load_truth, read_records
from indexer.ragged import Array
from indexer.text.lexicon import list_path, read_list

SEED = 0
KEPT_WORDS = 2_000  # The commonest words of the language are the same in all editions.
SWAPPED_SHARE = 0.5
RANK_SPREAD = 0.2

_TOKEN = re.compile(r"\w+|\W+")
_SENTENCE_END = re.compile(r"(?<=[.!?] )")

# A title and the two halves of a text, as token numbers.
_Real = tuple[Array, Array, Array]


def generate(corpora: Sequence[Path], language: str) -> Iterator[str]:
    """Lines of JSON without end, subject by subject. Any start of them is an archive."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    groups = [group for path in corpora for group in _groups(path, numbers)]
    forms = read_list(list_path(language, "large"))[0]
    ranks = {form: rank for rank, form in enumerate(forms)}
    tokens = [(token, ranks.get(token.casefold())) for token in numbers]
    chance = random.Random(SEED)
    for edition in count():
        words = np.array([_swapped(*token, forms, chance) for token in tokens], object)
        for subject, group in enumerate(chance.sample(groups, len(groups))):
            others = chance.sample(group, len(group))
            for place, ((title, start, _), (_, _, end)) in enumerate(
                zip(group, others, strict=True)
            ):
                record = {
                    "id": f"{edition}/{subject}/{place}",
                    "title": "".join(words[title].tolist()),
                    "text": "".join(words[np.append(start, end)].tolist()),
                }
                yield json.dumps(record, ensure_ascii=False) + "\n"


def _groups(path: Path, numbers: defaultdict[str, int]) -> list[list[_Real]]:
    def numbered(text: str) -> Array:
        return np.fromiter(map(numbers.__getitem__, _TOKEN.findall(text)), np.int32)

    labels, groups = load_truth(path).labels, defaultdict(list)
    for record in read_records(path):
        sentences = _SENTENCE_END.split(record["text"] + " ")
        middle = len(sentences) // 2
        start, end = "".join(sentences[:middle]), "".join(sentences[middle:])
        real = numbered(record.get("title") or ""), numbered(start), numbered(end)
        groups[labels.get(key := str(record["id"]), key)].append(real)
    return list(groups.values())


def _swapped(token: str, rank: int | None, forms: list[str], chance: random.Random) -> str:
    is_kept = not token.isalpha() or (rank is not None and rank < KEPT_WORDS)
    if is_kept or chance.random() >= SWAPPED_SHARE:
        return token
    if rank is None:
        return token + forms[chance.randrange(KEPT_WORDS, 10 * KEPT_WORDS)]
    nearby = int(rank * chance.uniform(1 - RANK_SPREAD, 1 + RANK_SPREAD))
    word = forms[min(nearby, len(forms) - 1)]
    return word.capitalize() if token[0].isupper() else word
