from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.ragged import offsets_of, owners
from indexer.similarity import neighbours, postings
from indexer.similarity.mentions import Mentions
from indexer.similarity.neighbours import rank_neighbours
from indexer.similarity.postings import build_index
from indexer.similarity.search import MAX_QUERY_TERMS
from indexer.similarity.vectors import Vectors
from indexer.similarity.weights import weigh_afresh
from indexer.workers import Workers
from tests.samples import Partitioned

NONE = Mentions.join([])
ONE_THREAD = Workers(ThreadPoolExecutor(1))


def index_of(documents, seed=0):
    chance = np.random.default_rng(seed)
    terms = np.array([term for document in documents for term in document], np.int32)
    counts, classes = chance.integers([[1], [2]], [[5], [18]], (2, len(terms)), np.uint8)
    vectors = Vectors(offsets_of(list(map(len, documents))), terms, counts, classes)
    weighted = weigh_afresh(vectors, terms.max(initial=0) + 1)
    return build_index(weighted, chance.permutation(len(documents)))


def exact_scores(index):
    weighted = index.vectors
    dense = np.zeros((len(weighted), weighted.term_count))
    dense[owners(weighted.offsets), weighted.terms] = weighted.weights
    return dense @ dense.T * (1 - np.eye(len(dense)))


def topical(count, seed):
    """Terms by Zipf's law, some from a subject and some from the language at large."""
    chance = np.random.default_rng(seed)
    own = chance.zipf(1.3, (count, 30)) % 100 + 100 * chance.integers(10, 30, (count, 1))
    return [set(row) for row in np.hstack([own, chance.zipf(1.2, (count, 60)) % 1000]).tolist()]


@given(st.lists(st.sets(st.integers(0, 30), max_size=8), max_size=40), st.integers(1, 25))
def test_a_small_archive_gets_its_exact_neighbours(documents, places):
    index = index_of(documents)
    lists, exact = rank_neighbours(index, NONE, places, ONE_THREAD), exact_scores(index)
    for row, (others, scores) in enumerate(zip(lists.rows, lists.scores, strict=True)):
        expected = np.sort(exact[row][exact[row] > 0])[::-1][:places]
        found = others[others >= 0]
        assert len(set(found)) == len(found) == len(expected)
        np.testing.assert_allclose(scores[: len(found)], expected, atol=1e-6)
        np.testing.assert_allclose(scores[: len(found)], exact[row, found], atol=1e-6)
        ranking = list(zip(-scores, found, strict=False))
        assert ranking == sorted(ranking)


def test_the_bounded_search_finds_nearly_all_of_the_exact_top_ten(monkeypatch):
    index = index_of(topical(3_000, seed=1))
    tenth = np.sort(exact_scores(index), axis=1)[:, -10]

    def recall():
        scores = rank_neighbours(index, NONE, 20, ONE_THREAD).scores[:, :10]
        return (scores >= tenth[:, None] - 1e-6).mean()

    usual = recall()
    monkeypatch.setattr(neighbours, "LARGE_ARCHIVE", 750)
    assert recall() > usual > 0.95


@settings(max_examples=6)
@given(st.integers(2, 4), st.integers(1, 1_000), st.integers(1, 5))
def test_results_do_not_depend_on_threads_shard_size_or_partitions(threads, shard_size, parts):
    index = index_of(topical(400, seed=2) + [{5_000, 5_001}] * 100 + [{5_002}] * 100)
    expected = rank_neighbours(index, NONE, 20, ONE_THREAD)
    found = rank_neighbours(
        index,
        NONE,
        20,
        Workers(ThreadPoolExecutor(threads), shard_size, machines=Partitioned(parts)),
    )
    assert (found.rows == expected.rows).all()
    assert (found.scores == expected.scores).all()


def test_postings_sorted_range_by_range_are_those_sorted_at_once(monkeypatch):
    expected = index_of(topical(200, seed=3))
    monkeypatch.setattr(postings, "_RANGE_POSTINGS", 1_000)
    found = index_of(topical(200, seed=3))
    assert (found.documents == expected.documents).all() and (
        found.weights == expected.weights
    ).all()


def test_a_book_finds_a_document_that_shares_only_its_lightest_word():
    words = 5 * MAX_QUERY_TERMS
    documents = [set(range(words + 1)), *({words, words + other} for other in range(1, 60))]
    lists = rank_neighbours(index_of(documents), NONE, 20, ONE_THREAD)
    assert (lists.rows >= 0).all()
