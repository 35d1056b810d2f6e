from concurrent.futures import ThreadPoolExecutor

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.ragged import offsets_of
from indexer.similarity import edges
from indexer.similarity.descriptors import productive_terms
from indexer.similarity.vectors import DESCRIBES, Vectors
from indexer.workers import Workers
from tests import reference
from tests.samples import Partitioned

TERMS = 12
documents = st.lists(st.dictionaries(st.integers(0, TERMS - 1), st.integers(10, 26)), max_size=25)
ceilings = st.integers(0, 12)
executors = st.sampled_from([ThreadPoolExecutor(1), ThreadPoolExecutor(4)])
workers = st.builds(
    Workers, executors, st.integers(1, 30), machines=st.integers(1, 4).map(Partitioned)
)


def vectors_of(documents):
    terms = np.array([term for document in documents for term in document], np.int32)
    classes = np.array([value for document in documents for value in document.values()], np.uint8)
    offsets = offsets_of(list(map(len, documents)))
    return Vectors(offsets, terms, np.ones_like(classes), classes | DESCRIBES)


def as_dict(blocks):
    rows = [row for block in blocks for row in block.tolist()]
    found = {(min(a, b), max(a, b)): tuple(sims) for a, b, *sims in rows}
    assert len(found) == len(rows), "a pair came twice"
    return found


@given(documents, st.integers(1, 5), ceilings, workers, st.data())
def test_edges_equal_a_comparison_of_all_pairs(documents, min_sim2, ceiling, workers, data):
    vectors = vectors_of(documents)
    productive = productive_terms(vectors, TERMS, ceiling)
    expected = reference.edges(dict(enumerate(documents)), min_sim2, ceiling)
    everyone = np.arange(len(documents))
    assert as_dict(edges.find_edges(vectors, productive, everyone, min_sim2, workers)) == expected

    some = everyone[[data.draw(st.booleans()) for _ in documents]]
    touching = {pair: sims for pair, sims in expected.items() if set(pair) & set(some.tolist())}
    assert as_dict(edges.find_edges(vectors, productive, some, min_sim2, workers)) == touching


@given(documents, st.integers(1, 4), ceilings, ceilings, workers)
def test_crossed_edges_are_the_difference(documents, min_sim2, old, new, workers):
    vectors = vectors_of(documents)
    masks = [productive_terms(vectors, TERMS, ceiling) for ceiling in (old, new)]
    before, after = (reference.edges(dict(enumerate(documents)), min_sim2, c) for c in (old, new))
    everyone = np.ones(len(documents), bool)
    lost, gained = edges.crossed_edges(vectors, everyone, *masks, min_sim2, workers)
    assert as_dict([lost]).items() == before.items() - after.items()
    assert as_dict([gained]).items() == after.items() - before.items()


def test_unproductive_terms_count_though_they_share_a_bit_of_the_sketch():
    chance = np.random.default_rng(0)
    documents = [dict.fromkeys([0, *chance.integers(1, 2_000, 60).tolist()], 10) for _ in range(60)]
    productive = np.arange(2_000) == 0
    workers = Workers(ThreadPoolExecutor(1))
    found = as_dict(edges.find_edges(vectors_of(documents), productive, np.arange(60), 4, workers))
    assert found == reference.edges(dict(enumerate(documents)), 4, 0) != {}


def test_more_edges_than_one_buffer_holds():
    vectors = vectors_of([dict.fromkeys(range(4), 10)] * 900)
    workers = Workers(ThreadPoolExecutor(1))
    blocks = list(edges.find_edges(vectors, np.ones(TERMS, bool), np.arange(900), 4, workers))
    assert len(blocks) > 1
    assert len(np.unique(np.concatenate(blocks)[:, :2] @ [900, 1])) == 900 * 899 // 2
