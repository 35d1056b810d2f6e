"""Labels for groups of texts: phrases that the members share and the siblings' members lack."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.sparse import csr_array

from indexer.clustering.phrases import Excerpt, Phrases, find_phrases
from indexer.clustering.sampling import spread
from indexer.ragged import Array, Ragged, joined, offsets_of, owners
from indexer.text.lexicon import Lexicon

__all__ = ["EXCERPT_CHARACTERS", "Excerpt", "Label", "label_groups"]

EXCERPT_CHARACTERS = 1200
LABEL_PHRASES = 3
KEY_TERMS = 8
SEPARATOR = ", "
# Members read in all, shared among the groups, and the bounds for one group.
READ_IN_ALL = 10_000
_MIN_READ, _MAX_READ = 16, 300
_BATCH = 15_000  # Members. Bounds the memory.
_CANDIDATES = 30
# A further phrase needs this share of the first one's score. In a large group less will do.
_FURTHER_PHRASE = 0.5
_LARGE_GROUP = 100


class Label(NamedTuple):
    text: str  # Empty only if the members have no content word.
    key_terms: tuple[str, ...]  # Best first. They include the label's phrases.
    witnesses: tuple[int, ...]  # Per key term two members that have it, or one of them twice.


class _KeyTerm(NamedTuple):
    text: str
    score: float
    coverage: float  # The share of the members that have it or a better key term.
    witnesses: Array


def label_groups(
    groups: Sequence[Sequence[int] | Array],
    families: Sequence[int] | Array,
    read: Callable[[list[int]], Sequence[Excerpt]],
    lexicon_of: Callable[[str], Lexicon],
    stop_terms: Sequence[str] = (),
    boilerplate: Sequence[str] = (),
    kept: Mapping[int, str] | None = None,
    budget: int = READ_IN_ALL,
) -> list[Label]:
    """A label for each group, made of words from its own members.

    Groups may overlap, and list their members best first or in order of key. Those with the same
    number in `families` are siblings. `read` gives the texts of the members that it is asked for,
    of which the first `EXCERPT_CHARACTERS` count. `kept` has the labels, by position, of groups
    that serve only as a contrast.
    """
    kept = kept or {}
    shares = np.sqrt([len(group) for group in groups])
    quotas = (budget * shares / max(shares.sum(), 1)).clip(_MIN_READ, _MAX_READ).astype(int)
    samples = [spread(group, quota).tolist() for group, quota in zip(groups, quotas, strict=True)]
    labels = [Label(kept.get(group, ""), (), ()) for group in range(len(groups))]
    taken: defaultdict[int, set[str]] = defaultdict(set)
    for group, text in kept.items():
        taken[families[group]].add(text.casefold())

    order = np.argsort(families, kind="stable")
    batches = np.cumsum([len(samples[group]) for group in order]) // _BATCH
    for batch in np.split(order, np.flatnonzero(np.diff(batches)) + 1):
        members = list(dict.fromkeys(member for group in batch for member in samples[group]))
        if not members:
            continue
        rows = {member: row for row, member in enumerate(members)}
        own = [np.array([rows[member] for member in samples[group]], int) for group in batch]
        sampled = Ragged(offsets_of(list(map(len, own))), joined(own, np.int64))
        excerpts = [Excerpt(_cut(title), _cut(body), code) for title, body, code in read(members)]
        phrases = find_phrases(excerpts, lexicon_of, stop_terms, boilerplate)
        by_phrase = np.argsort(phrases.numbers, kind="stable")
        places = Ragged(offsets_of(np.bincount(phrases.numbers)), by_phrase)
        ranked = _candidates(phrases, sampled, np.asarray(families)[batch], len(members))
        for group, texts, candidates in zip(batch.tolist(), own, ranked, strict=True):
            if group not in kept:
                is_member = np.zeros(len(members), bool)
                is_member[texts] = True
                terms = _key_terms(phrases, places, is_member, *candidates)
                labels[group] = _label(terms, len(groups[group]), members, taken[families[group]])
    return labels


def _cut(text: str) -> str:
    """Up to the last whole sentence, or failing that the last whole word."""
    if len(text) < EXCERPT_CHARACTERS:
        return text
    text = text[:EXCERPT_CHARACTERS]
    end = max(text.rfind(stop, EXCERPT_CHARACTERS // 2) for stop in (". ", "\n"))
    return text[: end if end > 0 else text.rfind(" ") + 1]


def _candidates(
    phrases: Phrases, sampled: Ragged, families: Array, text_count: int
) -> Iterator[tuple[Array, Array]]:
    """Per group its best phrases and their scores, best first."""
    shape = text_count, len(phrases.merits)
    held = csr_array((phrases.weights, (phrases.texts, phrases.numbers)), shape)
    # One mention may be in passing. Several, or one in the title, make it the text's subject.
    held.data = held.data / (held.data + 1.5)
    sizes = np.diff(sampled.offsets)
    means = (1 / sizes[owners(sampled.offsets)]).astype(np.float32)
    groups = csr_array((means, sampled.values, sampled.offsets), (len(sampled), text_count))
    shares = groups @ held
    holders = (groups > 0).astype(np.float32) @ (held > 0).astype(np.float32)
    shares.sort_indices()
    holders.sort_indices()
    totals = np.zeros(shape[1])
    borders = np.flatnonzero(np.diff(families)) + 1
    for family in np.split(np.arange(len(families)), borders):
        span = slice(shares.indptr[family[0]], shares.indptr[family[-1] + 1])
        np.add.at(totals, shares.indices[span], shares.data[span].astype(float))
        for group in family:
            own = slice(shares.indptr[group], shares.indptr[group + 1])
            numbers, share, count = shares.indices[own], shares.data[own], holders.data[own]
            others = (totals[numbers] - share).clip(0) / np.sqrt(max(len(family) - 1, 1))
            scores = share * (share / (share + others)) ** 1.75 * phrases.merits[numbers]
            scores *= (count - 0.99) / count
            best = np.flatnonzero(count >= min(2, count.max(initial=0)))
            best = best[np.argsort(-scores[best], kind="stable")[:_CANDIDATES]]
            yield numbers[best], scores[best]
        totals[shares.indices[span]] = 0


def _key_terms(
    phrases: Phrases, places: Ragged, is_member: Array, numbers: Array, scores: Array
) -> list[_KeyTerm]:
    """No two share a word, and each counts for less the more of its holders are spoken for."""
    spans = places.take(numbers)
    is_own = is_member[phrases.texts[spans.values]]
    candidates, own = owners(spans.offsets)[is_own], spans.values[is_own]
    holders, is_covered = phrases.texts[own], np.zeros(len(is_member), bool)
    counts, scores = np.bincount(candidates), scores.copy()
    chosen: list[_KeyTerm] = []
    used: set[int] = set()
    while len(chosen) < KEY_TERMS and scores.any():
        discounted = scores * (1 - 0.4 * np.bincount(candidates, is_covered[holders]) / counts)
        best = discounted.argmax()
        scores[best], at = 0, own[candidates == best]
        if (terms := phrases.terms(at[0])) & used:
            continue
        text, attested = phrases.spelling(at)
        if phrases.is_inflected(attested):
            continue
        used |= terms
        if not any(_is_variant(text, other.text) for other in chosen):
            is_covered[phrases.texts[at]] = True
            coverage = is_covered.sum() / is_member.sum()
            witnesses = phrases.texts[attested[[0, -1]]]
            chosen.append(_KeyTerm(text, discounted[best], coverage, witnesses))
    return chosen


def _is_variant(*texts: str) -> bool:
    """Whether one is the other's initials, or the other with an ending that the stemmer missed."""
    short, long = sorted(texts, key=len)
    if " " in long:
        return short == "".join(word[0] for word in long.split() if word[0].isupper())
    return long.casefold().startswith(short.casefold()) and len(long) - len(short) <= 2


def _label(terms: list[_KeyTerm], size: int, members: list[int], taken: set[str]) -> Label:
    texts, count = [term.text for term in terms], 1
    while count < len(terms):
        needed = _FURTHER_PHRASE * terms[0].score * min(1, _LARGE_GROUP / size)
        needed *= min(1, terms[count - 1].coverage / 0.8) ** 2
        is_wanted = count < LABEL_PHRASES and terms[count].score >= needed
        if not is_wanted and SEPARATOR.join(texts[:count]).casefold() not in taken:
            break
        count += 1
    text = SEPARATOR.join(texts[:count])
    taken.add(text.casefold())
    witnesses = (members[row] for term in terms for row in term.witnesses)
    return Label(text, tuple(texts), tuple(witnesses))
