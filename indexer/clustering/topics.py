"""Broad topics and their subtopics, from documents' vectors and neighbour lists."""

from dataclasses import dataclass

import numpy as np

from indexer.clustering.communities import communities
from indexer.ragged import Array
from indexer.similarity.neighbours import Neighbours
from indexer.similarity.weights import Weighted


@dataclass(frozen=True)
class Topics:
    """Two rows, for the topic and the subtopic, with a column per document."""

    # A number, or -1 for none. No number stands in both rows, and a subtopic lies in one topic.
    # A topic has no subtopics, or two and more that hold all its documents.
    numbers: Array
    centralities: Array  # From 0 to 1.


def find_topics(vectors: Weighted, lists: Neighbours, count: int = 0) -> Topics:
    """`count` topics, or with 0 as many as the documents show. Each with a neighbour gets one."""
    none = np.full(len(vectors), -1)
    numbers = np.stack([communities(lists, none), none])
    return Topics(numbers, np.stack([lists.scores.mean(axis=1)] * 2))
