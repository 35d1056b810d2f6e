"""Labels for groups of texts: phrases that the members share and the siblings' members lack."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.clustering.phrases import Excerpt, Phrases, find_phrases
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


@dataclass(frozen=True)
class Label:
    text: str  # Empty only if the members have no content word.
    key_terms: tuple[str, ...]  # Best first. They include the label's phrases.
    witnesses: tuple[int, ...]  # Per key term two members that have it, or one of them twice.


def label_groups(
    groups: Sequence[Sequence[int] | Array],
    families: Sequence[int] | Array,
    read: Callable[[list[int]], Sequence[Excerpt]],
    lexicon_of: Callable[[str], Lexicon],
    stop_terms: Sequence[str] = (),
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
    samples = [_spread(group, quota) for group, quota in zip(groups, quotas, strict=True)]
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
        phrases = find_phrases(list(map(_cut, read(members))), lexicon_of, stop_terms)
        by_phrase = np.argsort(phrases.numbers, kind="stable")
        places = Ragged(offsets_of(np.bincount(phrases.numbers)), by_phrase)
        ranked = _candidates(phrases, sampled, np.asarray(families)[batch], len(members))
        for group, texts, candidates in zip(batch.tolist(), own, ranked, strict=True):
            if group not in kept:
                is_member = np.zeros(len(members), bool)
                is_member[texts] = True
                chosen = _choose(phrases, places, is_member, *candidates)
                labels[group] = _label(phrases, chosen, members, taken[families[group]])
    return labels


def _spread(group: Sequence[int] | Array, quota: int) -> list[int]:
    count = min(quota, len(group))
    return np.asarray(group)[np.arange(count) * len(group) // max(count, 1)].tolist()


def _cut(excerpt: Excerpt) -> Excerpt:
    """Without a last word that may be half of one."""
    title, body = (
        text[:EXCERPT_CHARACTERS].rsplit(None, 1)[0]
        if len(text) >= EXCERPT_CHARACTERS and text[:EXCERPT_CHARACTERS].strip()
        else text[:EXCERPT_CHARACTERS]
        for text in excerpt[:2]
    )
    return Excerpt(title, body, excerpt.language)


def _candidates(
    phrases: Phrases, sampled: Ragged, families: Array, text_count: int
) -> Iterator[tuple[Array, Array]]:
    """Per group its best phrases and their scores, best first."""
    from scipy.sparse import csr_array  # Slow to import, and most nights do without it.

    shape = text_count, len(phrases.merits)
    held = csr_array((phrases.weights, (phrases.texts, phrases.numbers)), shape)
    # One mention may be in passing. Several, or one in the title, make it the text's subject.
    held.data = held.data / (held.data + 1)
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
            scores = share * (share / (share + others)) ** 1.5 * phrases.merits[numbers]
            scores *= (count - 0.99) / count
            best = np.flatnonzero(count >= min(2, count.max(initial=0)))
            best = best[np.argsort(-scores[best], kind="stable")[:_CANDIDATES]]
            yield numbers[best], scores[best]
        totals[shares.indices[span]] = 0


def _choose(
    phrases: Phrases, places: Ragged, is_member: Array, numbers: Array, scores: Array
) -> list[tuple[Array, float]]:
    """The key terms, of which no two share a word: each one's places in members, and its score."""
    chosen: list[tuple[Array, float]] = []
    used: set[int] = set()
    for phrase, score in zip(numbers.tolist(), scores.tolist(), strict=True):
        own = places[phrase]
        terms = phrases.terms(own[0])
        if len(chosen) < KEY_TERMS and not terms & used:
            used |= terms
            own = own[is_member[phrases.texts[own]]]
            chosen.append((phrases.in_commonest_spelling(own), score))
    return chosen


def _label(
    phrases: Phrases, chosen: list[tuple[Array, float]], members: list[int], taken: set[str]
) -> Label:
    terms = phrases.spelled(np.array([places[0] for places, _ in chosen], int))
    count = sum(score >= 0.5 * chosen[0][1] for _, score in chosen[:LABEL_PHRASES])
    while count < len(terms) and SEPARATOR.join(terms[:count]).casefold() in taken:
        count += 1
    text = SEPARATOR.join(terms[:count])
    taken.add(text.casefold())
    witnesses = (members[phrases.texts[places[end]]] for places, _ in chosen for end in (0, -1))
    return Label(text, tuple(terms), tuple(witnesses))
