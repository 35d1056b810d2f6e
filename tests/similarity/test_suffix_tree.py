"""The suffix array's intervals against a tree that is built word by word."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import UsageError
from indexer.ragged import Ragged, offsets_of
from indexer.similarity import suffix_tree as module
from indexer.similarity.suffix_tree import TERMINAL, suffix_tree

WORDS = st.sampled_from([0, 0, 1, 1, 2, 256, 70_000, TERMINAL])


def tree_of(documents):
    values = [word for words in documents for word in (*words, TERMINAL)]
    offsets = offsets_of([len(words) + 1 for words in documents])
    return suffix_tree(Ragged(offsets, np.array(values, np.int32)))


def naive_tree(documents):
    """Each inner node's phrase with a document per suffix below it, and each document's leaves."""
    below, branches, suffixes = defaultdict(list), defaultdict(set), []
    for document, words in enumerate(documents):
        text = [f"${document}.{at}" if word < 0 else word for at, word in enumerate([*words, -1])]
        for start in range(len(text)):
            suffixes.append((document, tuple(text[start:])))
            for end in range(start + 1, len(text)):
                below[tuple(text[start:end])].append(document)
                branches[tuple(text[start:end])].add(text[end])
    inner = {phrase: held for phrase, held in below.items() if len(branches[phrase]) > 1}
    leaves = defaultdict(list)
    for document, suffix in suffixes:
        depth = max(end for end in range(len(suffix)) if not end or suffix[:end] in inner)
        leaves[document].append(suffix[depth:])
    return inner, leaves


@settings(max_examples=80)
@given(st.lists(st.lists(WORDS, max_size=12), max_size=5))
def test_nodes_holders_and_edges_equal_those_of_a_naive_tree(documents):
    tree, (inner, leaves) = tree_of(documents), naive_tree(documents)
    nodes = np.arange(len(tree.parents) - 1)
    starts = tree.suffixes[tree.firsts[nodes]]
    phrases = [tuple(tree.text.values[at : at + tree.lengths[n]]) for n, at in enumerate(starts)]
    assert sorted(phrases) == sorted(inner)
    assert (tree.ends - tree.firsts)[nodes].tolist() == [len(inner[one]) for one in phrases]
    assert tree.documents[nodes].tolist() == [len(set(inner[one])) for one in phrases]
    some = nodes[::-2]
    held, edges, bare_edges = tree.held(some), tree.edges(True), tree.edges(False)
    for document in range(len(documents)):
        own = [node for node in nodes if document in inner[phrases[node]]]
        assert sorted(some[held[document]]) == [node for node in own if node in some]
        assert edges[document] == len(own) + len(leaves[document])
        with_words = [label for label in leaves[document] if not isinstance(label[0], str)]
        assert bare_edges[document] == len(own) + len(with_words)


def test_too_many_holdings_are_refused(monkeypatch):
    monkeypatch.setattr(module, "MAX_HOLDINGS", 5)
    with pytest.raises(UsageError, match="6 times, and the limit is 5"):
        tree_of([[0, 1, 2]] * 2).edges(True)
