"""The method read plainly and computed slowly, for the kernels to be checked against."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations

import Stemmer
import wordfreq

_STEMMERS = {"de": Stemmer.Stemmer("german"), "en": Stemmer.Stemmer("english")}


@cache
def probabilities(language):
    """Per term, the sum over its forms."""
    frequencies = wordfreq.get_frequency_dict(language, "large")
    terms = defaultdict(float)
    for term, frequency in zip(
        _STEMMERS[language].stemWords(frequencies), frequencies.values(), strict=True
    ):
        terms[term] += frequency
    return dict(terms)


def terms(text, language):
    return _STEMMERS[language].stemWords(wordfreq.lossy_tokenize(text, language))


def descriptors(text, language, min_class=10, min_count=3):
    """{term: relevance class}"""
    words = terms(text, language)
    found = {}
    for term, count in Counter(words).items():
        p = probabilities(language).get(term, 0)
        if p * 300_000_000 >= min_count:
            relevance_class = math.floor(math.log2(count / (len(words) * p)))
            if relevance_class >= min_class:
                found[term] = relevance_class
    return found


def edges(documents, min_sim2, ceiling):
    """{(lower, higher): (sim1, sim2, sim2_weighted)} for {name: {term: class}}, pair by pair."""
    described = Counter(term for classes in documents.values() for term in classes)
    found = {}
    for one, other in combinations(sorted(documents), 2):
        x, y = documents[one], documents[other]
        shared = x.keys() & y.keys()
        is_candidate = any(not ceiling or described[term] <= ceiling for term in shared)
        if is_candidate and len(shared) >= min_sim2:
            sim1 = sum(x[term] * y[term] for term in shared)
            found[one, other] = sim1, len(shared), sum(min(x[term], y[term]) for term in shared)
    return found


def cosines(records, language):
    """{(id, other id): score} for every two records that share a ranked term. Numbers aside."""
    strengths = {}
    for record in records:
        title, body = terms(record["title"], language), terms(record["text"], language)
        strengths[record["id"]] = own = {}
        for term, count in Counter(title + body).items():
            expected = len(title + body) * probabilities(language).get(term, 1e-8)
            if (relevance_class := math.floor(math.log2(count / expected))) >= 1:
                repeats = 0.75 * math.sqrt(relevance_class) * (math.cbrt(count) - 1)
                own[term] = relevance_class**0.4 * (1 + repeats)
    frequencies = Counter(term for own in strengths.values() for term in own)
    vectors = {}
    for key, own in strengths.items():
        for term in own:
            idf = math.log((len(records) + 1) / (frequencies[term] + 0.5))
            own[term] *= idf**0.45 * (1 - 0.8 / frequencies[term])
        vectors[key] = {term: weight / math.hypot(*own.values()) for term, weight in own.items()}
    return {
        (one, other): sum(x[term] * y[term] for term in x.keys() & y.keys())
        for one, x in vectors.items()
        for other, y in vectors.items()
        if one != other and x.keys() & y.keys()
    }


def ignored_passages(documents, min_documents, min_words):
    """Per document, which of its passages (tuples of words) are boilerplate."""
    holders = Counter(passage for passages in documents for passage in set(passages))
    result = []
    for passages in documents:
        ignored, run = [], []
        for passage in [*passages, None]:
            if passage and holders[passage] >= min_documents:
                run.append(passage)
            else:
                ignored += run if sum(map(len, run)) >= min_words else []
                run = []
        result.append(ignored)
    return result


def overlap(one, other, places=10):
    """The share of `other`'s top places that `one` has too, for two neighbour snapshots."""
    tops = [{(a, b) for a, rank, b, _ in rows if rank <= places} for rows in (one, other)]
    return Fraction(len(tops[0] & tops[1]), len(tops[1])) if tops[1] else 1
