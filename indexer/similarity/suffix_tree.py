"""The generalised suffix tree of some documents' words (Potthast, §2.2.1).

An inner node is an interval of the suffix array whose suffixes share a prefix. Nothing here takes
time per occurrence of a node's phrase, which would be quadratic for a text that repeats itself.
"""

from dataclasses import dataclass

import numpy as np
from pydivsufsort import divsufsort, kasai

from indexer.errors import UsageError
from indexer.kernel import kernel
from indexer.ragged import Array, Ragged, offsets_of, owners

# Stands for a terminal word, which equals no other. One ends each document, and no phrase has one.
TERMINAL = -1
# Pairs of a document and a node. Natural text has fewer than two for each word.
MAX_HOLDINGS = 80_000_000


@dataclass(frozen=True)
class SuffixTree:
    """Inner nodes are numbered children first, so the root is last. A leaf is a text position."""

    text: Ragged  # Per document its term numbers and terminal words.
    suffixes: Array  # The text's positions, ordered by what follows them.
    leaf_parents: Array
    parents: Array  # The root is its own.
    lengths: Array  # Of each node's phrase, in words.
    firsts: Array  # A node's phrase starts at `suffixes[first:end]`.
    ends: Array
    documents: Array  # How many hold the phrase. The root counts as held by none.

    def held(self, nodes: Array) -> Ragged:
        """Per document, the positions in `nodes` of those whose phrase it holds."""
        total = int(self.documents[nodes].sum(dtype=np.int64))
        if total > MAX_HOLDINGS:
            raise UsageError(
                f"the documents hold shared phrases {total:,} times, and the limit is "
                f"{MAX_HOLDINGS:,}; choose fewer documents"
            )
        places = np.full(len(self.parents), -1, np.int32)
        places[nodes] = np.arange(len(nodes))
        offsets, found = np.zeros(len(self.text) + 1, np.int64), np.empty(total, np.int32)
        tree = self.leaf_parents, self.parents, np.empty_like(places), np.full_like(places, -1)
        _climb(self.text.offsets, tree, places, offsets, found)
        return Ragged(offsets, found)

    def edges(self, terminals: bool) -> Array:
        """Per document the size of its subtree, with or without edges of a terminal word alone."""
        inner = np.diff(self.held(np.arange(len(self.parents) - 1)).offsets)
        if terminals:
            return inner + np.diff(self.text.offsets)
        after = np.arange(len(self.leaf_parents), dtype=np.int32) + self.lengths[self.leaf_parents]
        has_word = self.text.values[after] != TERMINAL
        return inner + np.diff(offsets_of(has_word)[self.text.offsets])


def suffix_tree(text: Ragged) -> SuffixTree:
    symbols = text.values.astype(np.int32)
    is_terminal = symbols == TERMINAL
    symbols[is_terminal] = symbols.max(initial=0) + 1 + np.arange(is_terminal.sum())
    suffixes = _sorted_suffixes(symbols)
    shared = kasai(symbols, suffixes) if len(symbols) else symbols
    leaf_parents = np.empty(len(symbols), np.int32)
    nodes, stack = np.empty((5, len(symbols) + 1), np.int32), np.zeros((4, len(symbols) + 2), "i4")
    ranked = suffixes, shared, owners(text.offsets)[suffixes]
    count = _intervals(ranked, np.full(len(text), -1, np.int32), stack, nodes, leaf_parents)
    return SuffixTree(text, suffixes, leaf_parents, *nodes[:, :count].copy())


def _sorted_suffixes(symbols: Array) -> Array:
    """The library sorts bytes, and would take four for a symbol where three do."""
    if not len(symbols):
        return symbols
    width = int(symbols.max()).bit_length() // 8 + 1
    data = symbols.astype(">u4").view(np.uint8).reshape(-1, 4)[:, -width:].flatten()
    suffixes = divsufsort(data)
    return suffixes[suffixes % width == 0] // width


@kernel
def _intervals(
    ranked: tuple[Array, Array, Array], latest: Array, stack: Array, nodes: Array, leaves: Array
) -> int:
    """Walk the suffixes with a stack of the open nodes. Returns the number of nodes.

    A document that occurs again is taken off the count of the deepest node above both occurrences.
    Until all nodes are closed and so numbered, a parent goes by the order in which it was opened.
    """
    suffixes, shared, documents = ranked
    depths, firsts, repeats, names = stack[0], stack[1], stack[2], stack[3]
    numbers = np.zeros(len(suffixes) + 1, np.int32)
    top = opened = count = 0
    for rank in range(len(suffixes)):
        before, latest[documents[rank]] = latest[documents[rank]], rank
        if before >= 0:
            low, high = 0, top
            while low < high:
                middle = (low + high + 1) // 2
                low, high = (middle, high) if firsts[middle] <= before else (low, middle - 1)
            repeats[low] += 1
        depth = shared[rank] if rank + 1 < len(suffixes) else 0
        leaves[suffixes[rank]] = opened + 1 if depth > depths[top] else names[top]
        first, carried = rank, 0
        while depth < depths[top]:
            first, carried = firsts[top], carried + repeats[top]
            nodes[0, count] = opened + 1 if depth > depths[top - 1] else names[top - 1]
            nodes[1, count], nodes[2, count], nodes[3, count] = depths[top], first, rank + 1
            nodes[4, count] = rank + 1 - first - carried
            numbers[names[top]] = count
            count, top = count + 1, top - 1
        if depth > depths[top]:
            top, opened = top + 1, opened + 1
            depths[top], firsts[top], repeats[top], names[top] = depth, first, 0, opened
        repeats[top] += carried
    numbers[0] = count
    for column in range(5):
        nodes[column, count] = 0
    for node in range(count + 1):
        nodes[0, node] = numbers[nodes[0, node]]
    for position in range(len(leaves)):
        leaves[position] = numbers[leaves[position]]
    return count + 1


@kernel
def _climb(
    borders: Array,
    tree: tuple[Array, Array, Array, Array],
    places: Array,
    offsets: Array,
    found: Array,
) -> None:
    """From each leaf go up through the wanted nodes, until one that the document has passed."""
    leaf_parents, parents, wanted_above, visitors = tree
    root = len(parents) - 1
    for node in range(root, -1, -1):
        is_wanted = places[node] >= 0 or node == root
        wanted_above[node] = node if is_wanted else wanted_above[parents[node]]
    count = 0
    for document in range(len(borders) - 1):
        for position in range(borders[document], borders[document + 1]):
            node = wanted_above[leaf_parents[position]]
            while node != root and visitors[node] != document:
                visitors[node] = document
                found[count] = places[node]
                count += 1
                node = wanted_above[parents[node]]
        offsets[document + 1] = count
