"""The phrases that texts share, and how well each would serve as a name.

They are the inner nodes of the texts' suffix tree over terms, as in §2.1.3 of Potthast's thesis.
Names are short, so only the top of the tree is built, a level at a time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from indexer.hashing import number
from indexer.ragged import Array, Lines, joined, owners
from indexer.text.lexicon import Lexicon
from indexer.text.vocabulary import resolve
from indexer.text.words import LAST_DIGIT, find_words, split, tidy

MAX_WORDS = 4
# Terms that are commoner in text at large stand only inside a phrase. Capitals raise the limit.
_STOP_PROBABILITY = 1.2e-3
_CAPITALISED_STOP_PROBABILITY = 2.5e-3
_MULTIPLIER = 0x2545F4914F6CDD1D
_TITLE_WEIGHT = 2

# Signs of a noun: its capital, or else a word like these before it.
_CAPITALISES_NOUNS = frozenset({"de", "lb"})
_BEFORE_NOUNS = {
    "en": "the a an of its their his her in for on with from",
    "es": "el la los las un una del de al",
    "fr": "le la les l un une des du de d au aux",
    "it": "il lo la i gli le l un una del della di dei",
    "nl": "de het een van",
    "pt": "o a os as um uma do da de dos das",
}


class Excerpt(NamedTuple):
    title: str
    body: str
    language: str


@dataclass(frozen=True)
class _Words:
    """The excerpts' running words, with a value for each in every array."""

    texts: Array  # The excerpt.
    starts: Array
    ends: Array
    terms: Array
    spellings: Array  # A hash.
    rarities: Array  # The negative logarithm of the term's probability.
    weights: Array
    is_content: Array
    is_noun: Array  # By the signs at this place, from 0 to 1.
    is_opener: Array  # Of a sentence or a line, where a capital says nothing.
    runs_on: Array  # Only a space or a hyphen parts it from the next word.
    is_hyphenated: Array  # With the next word.


@dataclass(frozen=True)
class Phrases:
    """An entry for each place where a phrase stands, and two values for each phrase."""

    numbers: Array
    texts: Array
    weights: Array
    firsts: Array  # The place's first word.
    lengths: Array  # Per phrase, in words.
    merits: Array  # Per phrase.
    words: _Words
    data: bytes

    def terms(self, place: int) -> set[int]:
        own = slice(self.firsts[place], self.firsts[place] + self.lengths[self.numbers[place]])
        return set(self.words.terms[own][self.words.is_content[own]].tolist())

    def spelled(self, places: Array) -> list[str]:
        lasts = self.firsts[places] + self.lengths[self.numbers[places]] - 1
        spans = self.words.starts[self.firsts[places]].tolist(), self.words.ends[lasts].tolist()
        written = [self.data[start:end].decode() for start, end in zip(*spans, strict=True)]
        return tidy(Lines.of(written)).tolist()

    def in_commonest_spelling(self, places: Array) -> Array:
        """Of the places of one phrase, those that write it as most do in mid-sentence."""
        firsts, length = self.firsts[places], self.lengths[self.numbers[places[0]]]
        hashes = self.words.spellings[firsts]
        for step in range(1, length):
            hashes = hashes * _MULTIPLIER + self.words.spellings[firsts + step]
        spellings = number(hashes)[0]
        votes = np.bincount(spellings, np.where(self.words.is_opener[firsts], 0.3, 1))
        return places[spellings == votes.argmax()]


def find_phrases(
    excerpts: Sequence[Excerpt], lexicon_of: Callable[[str], Lexicon], stop_terms: Sequence[str]
) -> Phrases:
    """Every content word, and the longer phrases that stand in two excerpts or more.

    A phrase starts and ends with a content word, crosses no punctuation and cuts no compound.
    """
    words, data = _read(excerpts, lexicon_of, stop_terms)
    is_whole = words.is_content & ~words.is_hyphenated
    is_bound = np.roll(words.is_hyphenated, 1)
    # Where a content word follows, this one is more likely an adjective than a phrase's head.
    is_head = ~(words.runs_on & np.roll(words.is_content, -1))
    summed = np.append(0, np.cumsum(np.where(words.is_content, words.rarities, 0), dtype=float))

    at = np.flatnonzero(words.is_content & ~is_bound)
    hashes = words.terms[at]
    node_at = np.full((MAX_WORDS, len(is_whole) + 1), -1, np.int32)
    levels = []
    count = 0
    for length in range(1, MAX_WORDS + 1):
        nodes, firsts = number(hashes)
        texts = words.texts[at]
        is_shared = np.bincount(nodes, texts != texts[firsts][nodes], len(firsts)) > 0
        is_phrase = is_whole[at + length - 1] & (is_shared[nodes] | (length == 1))
        numbers, examples = number(hashes[is_phrase])
        places = at[is_phrase]
        node_at[length - 1, places] = numbers + count
        levels.append((numbers + count, places, places[examples]))
        count += len(examples)
        grows = np.flatnonzero(is_shared[nodes] & words.runs_on[at + length - 1])
        at = at[grows]
        hashes = hashes[grows] * _MULTIPLIER + words.terms[at + length]

    numbers, firsts, examples = (np.concatenate(parts) for parts in zip(*levels, strict=True))
    lengths = np.repeat(np.arange(1, MAX_WORDS + 1), [len(level[2]) for level in levels])
    lasts = firsts + lengths[numbers] - 1
    counts = np.bincount(numbers).astype(float)

    # The share of a phrase's places that its commonest extension takes: "Angeles" is all but
    # always part of "Los Angeles".
    extended = np.zeros(count)
    for shorter in range(1, MAX_WORDS):
        longer = np.flatnonzero(lengths > shorter)
        for starts in examples[longer], examples[longer] + lengths[longer] - shorter:
            parts = node_at[shorter - 1, starts]
            np.maximum.at(extended, parts[parts >= 0], counts[longer][parts >= 0])
    completeness = 1.05 - np.minimum(extended / counts, 1) ** 2

    nouns = (np.bincount(numbers, words.is_noun[lasts]) + 0.2) / (counts + 1)
    heads = (np.bincount(numbers, is_head[lasts]) + 0.5) / (counts + 1)
    form = np.minimum(nouns / 0.5, 1) ** 2 * np.minimum(heads / 0.55, 1) ** 2
    rarity = np.minimum(summed[examples + lengths] - summed[examples], 18) - 4
    merits = completeness * form * np.sqrt(rarity.clip(1)) * np.where(lengths > 1, 1.3, 1)
    return Phrases(
        numbers, words.texts[firsts], words.weights[firsts], firsts, lengths, merits, words, data
    )


def _read(
    excerpts: Sequence[Excerpt], lexicon_of: Callable[[str], Lexicon], stop_terms: Sequence[str]
) -> tuple[_Words, bytes]:
    parts, blocks = [], [b""]
    for language in sorted({excerpt.language for excerpt in excerpts}):
        rows = [row for row, excerpt in enumerate(excerpts) if excerpt.language == language]
        texts = [text.encode() for row in rows for text in excerpts[row][:2]]
        lexicon, offset = lexicon_of(language), sum(map(len, blocks))
        data, starts, ends, openers = find_words(texts)
        listed = " ".join(stop_terms), _BEFORE_NOUNS.get(language, "")
        shards = split(texts), split([text.encode() for text in listed])
        vocabulary = resolve(shards, lexicon)
        running, special = vocabulary.running_text(0), vocabulary.running_text(1)
        stopped, articles = np.split(special, shards[1].offsets[1:2])
        terms, forms, spellings = vocabulary.word_hashes
        probabilities = vocabulary.terms.probabilities[vocabulary.spelling_terms]

        is_opener = np.zeros(len(starts), bool)
        is_opener[openers[:-1]] = True
        written = vocabulary.spellings.tolist()
        has_capital = np.fromiter((not word.islower() for word in written), bool, len(written))
        is_word = np.fromiter((len(word) > 1 for word in written), bool, len(written))
        is_word &= vocabulary.spellings.values[vocabulary.spellings.offsets[:-1]] > LAST_DIGIT
        is_word &= ~np.isin(terms, terms[stopped])
        is_capitalised = has_capital[running] & ~is_opener
        is_content = (is_word & (probabilities < _STOP_PROBABILITY))[running]
        is_content |= (
            is_capitalised & (is_word & (probabilities < _CAPITALISED_STOP_PROBABILITY))[running]
        )
        is_close = np.append(starts[1:], 0) == ends + 1
        is_hyphenated = is_close & (data[ends] == ord("-"))
        runs_on = is_hyphenated | is_close & (data[ends] == ord(" "))

        if language in _CAPITALISES_NOUNS:
            is_noun = np.where(is_opener, 0.3, is_capitalised)
        elif len(articles):
            follows = np.roll(np.isin(forms, forms[articles])[running] & is_close, 1)
            follows |= np.roll(follows & is_content & runs_on, 1)
            is_noun = np.where(is_opener, 0.3, follows | is_capitalised)
        else:
            is_noun = np.ones(len(starts))
        halves = owners(shards[0].offsets)
        parts.append(
            (
                np.array(rows, np.int32)[halves >> 1],
                starts + offset,
                ends + offset,
                terms[running],
                spellings[running],
                -np.log(probabilities).astype(np.float32)[running],
                np.where(halves & 1, 1, _TITLE_WEIGHT).astype(np.float32),
                is_content,
                is_noun.astype(np.float32),
                is_opener,
                runs_on,
                is_hyphenated,
            )
        )
        blocks.append(data.tobytes())
    columns = (joined(column, column[0].dtype) for column in zip(*parts, strict=True))
    return _Words(*columns), b"".join(blocks)
