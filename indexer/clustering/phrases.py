"""The phrases that texts share, and how well each would serve as a name.

They are the inner nodes of the texts' suffix tree over terms, as in §2.1.3 of Potthast's thesis.
Names are short, so only the top of the tree is built, a level at a time.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from indexer.hashing import number
from indexer.languages import CAPITALISE_NOUNS
from indexer.ragged import Array, Lines, owners
from indexer.text.boilerplate import without_boilerplate
from indexer.text.lexicon import Lexicon
from indexer.text.prose import passage_hashes
from indexer.text.vocabulary import resolve
from indexer.text.words import find_words, split, tidy

MAX_WORDS = 4
# Terms that are commoner in text at large stand only inside a phrase. Capitals raise the limit.
_STOP_PROBABILITY = 1.2e-3
_CAPITAL_STOP_PROBABILITY = 2.5e-3
_MULTIPLIER = 0x2545F4914F6CDD1D
_TITLE_WEIGHT = 2.5
_ABBREVIATION_BYTES = 4
# What stands in brackets is an aside or a citation. An unclosed one ends after so many bytes.
_ASIDE_WEIGHT, _MAX_ASIDE = 0.15, 400

# Where nouns have no capital, a word like these before it is the sign of one.
_BEFORE_NOUNS = {
    "en": "the a an of its their his her in for on with from",
    "es": "el la los las un una del de al",
    "fr": "le la les l un une des du de d au aux",
    "it": "il lo la i gli le l un una del della di dei",
    "nl": "de het een van",
    "pt": "o a os as um uma do da de dos das",
}
# In German, forms that no heading would have: the words before one, its endings, and whether it
# must stand before a noun. So "im Osmanischen Reich", "das Osmanische Reich", "die Wilden Kerle".
_INFLECTED = (
    ("des dem den der im am vom zum zur beim von vor mit in aus eines einem einen", "nmrs", False),
    ("das der", "e", True),
    ("die", "n", True),
)
_VOWEL_GENITIVE = re.compile(r".{4,}[aioy]s")  # "Afrikas", which the stemmer leaves whole.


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
    forms: Array  # Hashes, like the spellings.
    spellings: Array
    rarities: Array  # The negative logarithm of the term's probability.
    weights: Array
    is_content: Array
    is_noun: Array  # By the signs at this place, from 0 to 1.
    is_name: Array  # It has a capital that neither its place nor its language calls for.
    is_inflected: Array  # By its ending and the words around it.
    may_be_genitive: Array  # By its ending.
    is_clipped: Array  # It is short and a full stop follows.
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

    def is_inflected(self, places: Array) -> bool:
        """Whether these places, which agree in spelling, mostly bend an adjective or a numeral."""
        is_long = self.lengths[self.numbers[places[0]]] > 1
        return bool(is_long and self.words.is_inflected[self.firsts[places]].mean() >= 0.5)

    def spelling(self, places: Array) -> tuple[str, Array]:
        """The best way in which these places write their phrase, and those that do so.

        Titles and plain nouns choose the form, and places in mid-sentence its capitals.
        """
        words, steps = self.words, np.arange(self.lengths[self.numbers[places[0]]])
        firsts, lasts = self.firsts[places], self.firsts[places] + steps[-1]
        by_form = self.weights[places] ** 2 * (words.is_noun[lasts] + 0.1)
        by_form[words.is_inflected[firsts]] *= 0.1
        by_form[words.may_be_genitive[firsts] | words.may_be_genitive[lasts]] *= 0.1
        by_case = np.where(words.is_opener[firsts], 0.1, 1)
        is_left = np.ones(len(places), bool)
        for hashes, votes in (words.forms, by_form), (words.spellings, by_case):
            variants = number(hashes[firsts[:, None] + steps] @ _MULTIPLIER**steps)[0]
            is_left &= variants == np.bincount(variants, votes * is_left).argmax()
        first = is_left.argmax()
        written = self.data[words.starts[firsts[first]] : words.ends[lasts[first]]].decode()
        return tidy(Lines.of([written])).tolist()[0], places[is_left]


def find_phrases(
    excerpts: Sequence[Excerpt],
    lexicon_of: Callable[[str], Lexicon],
    stop_terms: Sequence[str] = (),
    boilerplate: Sequence[str] = (),
) -> Phrases:
    """Every content word, and the longer phrases that stand in two excerpts or more.

    A phrase starts and ends with a content word, crosses no punctuation and cuts no compound.
    `boilerplate` has passages to pass over, with # for each number.
    """
    ignored = passage_hashes(boilerplate)
    words, data = _read(
        excerpts, lambda texts, code: _words(texts, lexicon_of(code), stop_terms, ignored)
    )
    is_whole = words.is_content & ~words.is_hyphenated
    is_bound = np.roll(words.is_hyphenated, 1)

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
    merits = _merits(words, numbers, firsts, lengths, examples, node_at)
    return Phrases(
        numbers, words.texts[firsts], words.weights[firsts], firsts, lengths, merits, words, data
    )


def _merits(
    words: _Words, numbers: Array, firsts: Array, lengths: Array, examples: Array, node_at: Array
) -> Array:
    """About 1 for a whole noun phrase that is not a commonplace, and less for anything else.

    `examples` has a first word for each phrase, and `node_at` the phrase by length and first word.
    """
    lasts, counts = firsts + lengths[numbers] - 1, np.bincount(numbers).astype(float)

    def share(signs: Array, prior: float) -> Array:
        return (np.bincount(numbers, signs) + prior) / (counts + 1)

    # "Angeles" is nearly always part of "Los Angeles".
    extended = np.zeros(len(counts))
    for shorter in range(1, MAX_WORDS):
        longer = np.flatnonzero(lengths > shorter)
        for starts in examples[longer], examples[longer] + lengths[longer] - shorter:
            parts = node_at[shorter - 1, starts]
            np.maximum.at(extended, parts[parts >= 0], counts[longer][parts >= 0])
    merits = 1.05 - (extended / counts).clip(max=1) ** 3

    # A word that a content word follows is more likely an adjective than the head of a phrase.
    is_head = ~(words.runs_on & np.roll(words.is_content, -1))
    nouns = share(words.is_noun[lasts], 0.2)
    merits *= (nouns / 0.5).clip(max=1) ** 2 * (share(is_head[lasts], 0.5) / 0.5).clip(max=1) ** 1.5
    # A subject makes a better heading than one of its people or places.
    merits *= 1 - 0.3 * share(words.is_name[lasts], 0)
    # "Inc", "Chr" and the "II" of German kings nearly always have a full stop.
    merits *= np.where(share(words.is_clipped[lasts], 0) > 0.7, 0.2, 1)

    rarities, has_stop_word = words.rarities[examples], np.zeros(len(counts), bool)
    for step in range(1, MAX_WORDS):
        inside = examples + np.minimum(step, lengths - 1)
        rarities = rarities + words.rarities[inside] * (step < lengths)
        has_stop_word |= ~words.is_content[inside]
    merits *= ((rarities - 5.5) / 4).clip(0.1, 1)

    # Several words say more than one, unless the first goes with anything, as "said" does.
    opening = node_at[0, examples]
    bond = np.where(opening >= 0, counts / counts[opening], 1).clip(max=1) ** 0.15
    opens_with_noun = (nouns[opening] / 0.5).clip(max=1)
    bond *= np.where(has_stop_word, 0.7 * opens_with_noun, 1)
    bond *= np.where(words.rarities[examples] < 10, opens_with_noun.clip(0.55), 1)
    return merits * np.where(lengths > 1, 1.8 * bond, 1)


def _read(
    excerpts: Sequence[Excerpt], words_of: Callable[[list[bytes], str], tuple[_Words, bytes]]
) -> tuple[_Words, bytes]:
    """The words of all languages, and the bytes that their `starts` and `ends` point into."""
    parts, data = [], b""
    for language in sorted({excerpt.language for excerpt in excerpts}):
        rows = [row for row, excerpt in enumerate(excerpts) if excerpt.language == language]
        texts = [text.encode() for row in rows for text in excerpts[row][:2]]
        words, own = words_of(texts, language)
        moved = {"starts": words.starts + len(data), "ends": words.ends + len(data)}
        parts.append(replace(words, texts=np.array(rows, np.int32)[words.texts], **moved))
        data += own
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return parts[0] if len(parts) == 1 else _Words(*map(np.concatenate, columns)), data


def _words(
    texts: list[bytes], lexicon: Lexicon, stop_terms: Sequence[str], boilerplate: Array
) -> tuple[_Words, bytes]:
    """`texts` are titles and bodies in turn."""
    language = lexicon.language
    data, starts, ends, openers = find_words(texts)
    rules = _INFLECTED if language == "de" else ()
    lists = " ".join(stop_terms), _BEFORE_NOUNS.get(language, ""), *(rule[0] for rule in rules)
    shards = split(texts), split([text.encode() for text in lists])
    vocabulary = resolve(shards, lexicon)
    running = vocabulary.running_text(0).astype(np.intp)
    stopped, articles, *triggers = np.split(vocabulary.running_text(1), shards[1].offsets[1:-1])
    terms, forms, spellings = vocabulary.word_hashes
    probabilities = vocabulary.terms.probabilities[vocabulary.spelling_terms]
    written = vocabulary.spellings.tolist()
    if rules:
        term_of = dict(zip(written, terms.tolist(), strict=True))
        genitives = (word[:-1] if _VOWEL_GENITIVE.fullmatch(word) else word for word in written)
        terms = np.fromiter(map(term_of.get, genitives, terms, strict=True), np.int64, len(terms))

    def where(test: Callable[[str], bool]) -> Array:
        return np.fromiter(map(test, written), bool, len(written))

    is_opener = np.zeros(len(starts), bool)
    is_opener[openers[:-1]] = True
    is_capitalised = where(lambda word: word != word.lower())[running] & ~is_opener
    is_word = where(lambda word: len(word) > 1 and not word[0].isdigit())
    is_word &= ~np.isin(terms, terms[stopped])
    is_content = (is_word & (probabilities < _STOP_PROBABILITY))[running]
    is_content |= is_capitalised & (is_word & (probabilities < _CAPITAL_STOP_PROBABILITY))[running]
    is_read = np.zeros(len(starts), bool)
    is_read[without_boilerplate(shards[0], np.arange(len(starts)), boilerplate).values] = True
    is_content &= is_read
    is_close, gaps = np.roll(starts, -1) == ends + 1, data[ends]
    is_hyphenated = is_close & (gaps == ord("-"))
    runs_on = is_hyphenated | is_close & (gaps == ord(" "))

    def follows(listed: Array) -> Array:
        return np.roll(np.isin(forms, forms[listed])[running] & is_close, 1)

    is_name, is_noun = is_capitalised, np.ones(len(starts), bool)
    if language in CAPITALISE_NOUNS:
        is_name, is_noun = ~is_noun, is_capitalised
    elif len(articles):
        is_noun = follows(articles)
        is_noun |= np.roll(is_noun & is_content & runs_on, 1) | is_capitalised

    def ends_with(endings: Iterable[str]) -> Array:
        return where(methodcaller("endswith", (*endings,)))[running]

    is_attribute = runs_on & np.roll(is_capitalised, -1)
    is_inflected = is_attribute & ~is_capitalised & ends_with(("en", "em") if rules else ())
    for listed, (_, endings, needs_noun) in zip(triggers, rules, strict=True):
        is_inflected |= follows(listed) & ends_with(endings) & (is_attribute | (not needs_noun))
    halves = owners(shards[0].offsets)
    weights = np.array([_TITLE_WEIGHT, 1], np.float32)[halves & 1]
    weights[_is_aside(data, starts, starts[shards[0].offsets[halves]])] *= _ASIDE_WEIGHT
    words = _Words(
        texts=halves >> 1,
        starts=starts,
        ends=ends,
        terms=terms[running],
        forms=forms[running],
        spellings=spellings[running],
        rarities=-np.log(probabilities).astype(np.float32)[running],
        weights=weights,
        is_content=is_content,
        is_noun=np.where(is_opener, np.float32(0.4), is_noun),
        is_name=is_name,
        is_inflected=is_inflected & ~is_hyphenated,
        may_be_genitive=ends_with("s" if rules else ("'s", "’s")),
        is_clipped=(gaps == ord(".")) & (ends - starts <= _ABBREVIATION_BYTES),
        is_opener=is_opener,
        runs_on=runs_on,
        is_hyphenated=is_hyphenated,
    )
    return words, data.tobytes()


def _is_aside(data: Array, starts: Array, beginnings: Array) -> Array:
    """Whether each word is in brackets that were opened after the first word of its text."""
    is_aside = np.zeros(len(starts), bool)
    for opening, closing in b"()", b"[]":
        brackets = np.append(-1, np.flatnonzero((data == opening) | (data == closing)))
        last = brackets[np.searchsorted(brackets, starts) - 1]
        is_aside |= (data[last] == opening) & (last > np.maximum(beginnings, starts - _MAX_ASIDE))
    return is_aside
