import numpy as np

from indexer.clustering.communities import communities, inherit_ids
from indexer.similarity.neighbours import Neighbours


def cliques(*sizes, loners=0):
    """Each document lists the others of its clique, and faintly one of the next."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    lists = Neighbours.none(len(groups) + loners, 20)
    for row, group in enumerate(groups):
        others = [other for other in np.flatnonzero(groups == group) if other != row]
        stranger = np.flatnonzero(groups == (group + 1) % len(sizes))[0]
        lists.rows[row, : len(others) + 1] = [*others, stranger]
        lists.scores[row, : len(others) + 1] = [0.5] * len(others) + [0.02]
    return lists, np.append(groups, [-1] * loners).astype(int)


def same_partition(one, other):
    return ((one[:, None] == one) == (other[:, None] == other)).all() and (
        (one < 0) == (other < 0)
    ).all()


def test_planted_communities_are_found_and_loners_stay_out():
    lists, planted = cliques(8, 5, 6, loners=2)
    assert same_partition(communities(lists, np.full(len(planted), -1)), planted)


def test_a_newcomer_joins_its_neighbours_and_a_new_subject_gets_its_own():
    lists, planted = cliques(8, 5, 6)
    known = np.where(planted == 2, -1, planted + 40)
    known[0] = -1
    found = communities(lists, known)
    assert same_partition(found, planted)
    assert (found[:13] == planted[:13] + 40).all()


def test_ids_go_to_the_largest_overlap_and_are_not_given_twice():
    membership = np.array([0, 0, 0, 1, 1, 2, 2, 2, -1])
    old = np.array([7, 7, 7, 7, 7, -1, -1, -1, 4])
    assert inherit_ids(membership, old, last_id=9).tolist() == [7, 7, 7, 11, 11, 10, 10, 10, -1]
