"""The examples of Potthast's thesis, and STC against its definition."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer import cluster_snippets, overlap_snippets
from indexer.methods.options import Options
from indexer.methods.snippets import Snippets
from indexer.similarity import measures

TABLE_2 = [
    "Manche Menschen haben Gesichtskreis Radius Null nennen Standpunkt",
    "Horizont vieler Menschen Kreis Radius Null nennen Standpunkt",
    "Gesichtspunkt geistiger Horizont Radius Null",
]
TABLE_5 = ["irren Mensch solange streben"]
# The tables show words that are prepared already. Latin has no stop words and no stemmer here.
AS_GIVEN = {"language": "la"}


def members(texts, method, **options):
    result = cluster_snippets(texts, method, **AS_GIVEN, **options)
    return sorted(sorted(cluster["document_ids"]) for cluster in result.clusters)


def test_table_3_and_the_cosines():
    prose = Snippets(TABLE_2, "la", None, None).prose(Options("single-link"))
    terms, weights = measures.tfidf(prose.terms)
    assert weights.round(2).tolist() == [
        *(0.48, 0.18, 0.48, 0.48, 0, 0, 0.18, 0.18),
        *(0.18, 0.48, 0.18, 0.48, 0, 0, 0.18, 0.18),
        *(0.48, 0.48, 0.18, 0, 0),
    ]
    measure, vectors = measures.cosine(terms, weights), np.zeros((3, 13))
    rows = np.repeat(range(3), np.diff(measure.features.offsets))
    vectors[rows, measure.features.values] = measure.weights
    assert [round(a @ b, 2) for a, b in combinations(vectors, 2)] == [0.14, 0, 0.06]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"threshold": 0}, [[0, 1, 2]]),
        ({"threshold": 0.1}, [[0, 1], [2]]),
        ({"threshold": 0.5}, [[0], [1], [2]]),
        ({"count": 2}, [[0, 1], [2]]),
        ({"measure": "suffix-tree", "threshold": 0.5}, [[0, 1], [2]]),
        ({"measure": "suffix-tree", "threshold": 0.5, "terminals": True}, [[0], [1], [2]]),
    ],
)
def test_single_link(options, expected):
    assert members(TABLE_2, "single-link", **options) == expected


@pytest.mark.parametrize("preset", ["thesis", "default"])
@pytest.mark.parametrize(("method", "of_first_two"), [("stc", 5), ("stc-approx", 3)])
def test_eight_base_clusters_or_six_merge_into_one(method, of_first_two, preset):
    bases = members(TABLE_2, method, preset=preset, merge=False)
    assert bases == [[0, 1]] * of_first_two + [[0, 1, 2]] * 2 + [[1, 2]]
    assert members(TABLE_2, method, preset=preset) == [[0, 1, 2]]


def test_the_cluster_is_named_by_its_phrases_the_longest_first():
    [cluster] = cluster_snippets(TABLE_2, "stc", preset="thesis", **AS_GIVEN).clusters
    assert cluster["label"] == "Radius Null nennen Standpunkt, Menschen, Horizont"
    assert len(cluster["key_terms"]) == 8
    assert cluster["score"] == 2 * (4 + 3 + 2 + 1 + 1 + 1) + 3 * (2 + 1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"terminals": True}, [0.44, 0.22, 0.33]),
        ({}, [0.64, 0.33, 0.5]),
        ({"terminals": True, "tree": "larger"}, [0.41, 0.12, 0.18]),
    ],
)
def test_table_6(options, expected):
    pairs = overlap_snippets(TABLE_2, **AS_GIVEN, **options)
    pairs.sort(key=lambda pair: (pair["key"], pair["other_key"]))
    assert [round(pair["similarity"], 2) for pair in pairs] == expected


def test_a_pair_is_compared_in_the_tree_of_all():
    [among_three] = overlap_snippets(TABLE_2, [0, 1], **AS_GIVEN)
    [alone] = overlap_snippets(TABLE_2[:2], **AS_GIVEN)
    assert (among_three["shared_edges"], alone["shared_edges"]) == (7, 5)


def test_the_lone_document_of_table_5_is_left_out():
    result = cluster_snippets(TABLE_5, "stc", **AS_GIVEN)
    assert (result.clusters, result.left_out) == ([], ["0"])
    assert cluster_snippets(TABLE_2 + TABLE_5, "stc", **AS_GIVEN).left_out == ["3"]


def test_a_third_document_joins_two_that_share_nothing():
    texts = ["Atom", "Gott", "Atom Gott"]
    assert members(texts, "stc", alpha=0.49) == [[0, 1, 2]]
    assert members(texts, "stc") == [[0, 2], [1, 2]]


def test_only_the_best_base_clusters_are_kept():
    texts = ["a b c", "a b c", "d", "d", "d"]
    assert members(texts, "stc", preset="thesis", base_clusters=1) == [[0, 1]]
    assert members(texts, "stc", preset="thesis", base_clusters=0) == [[0, 1], [2, 3, 4]]


def test_a_member_by_a_weak_phrase_alone_is_trimmed_by_default():
    texts = ["lava ash vent rock dust gas. sky"] * 2 + ["sky"]
    assert members(texts, "stc") == [[0, 1]]
    assert members(texts, "stc", base_clusters=0) == [[0, 1, 2]]
    assert members(texts, "stc", preset="thesis") == [[0, 1, 2]]


@settings(max_examples=40)
@given(st.lists(st.text("abcdef", max_size=5), max_size=8), st.sampled_from([0.3, 0.5, 0.7]))
def test_stc_equals_its_definition(texts, alpha):
    followers, holders = {}, {}
    for row, text in enumerate(texts):
        for start, end in combinations(range(len(text) + 1), 2):
            followers.setdefault(text[start:end], set()).add(text[end : end + 1] or row)
            holders.setdefault(text[start:end], set()).add(row)
    bases = [own for one, own in holders.items() if len(own) > 1 and len(followers[one]) > 1]
    groups = []
    for base in bases:
        near = [
            group
            for group in groups
            if any(
                len(base & one) / len(base) > alpha < len(base & one) / len(one) for one in group
            )
        ]
        groups = [one for one in groups if one not in near]
        groups.append([base, *(one for group in near for one in group)])
    found = members(map(" ".join, texts), "stc", alpha=alpha, base_clusters=0)
    assert found == sorted(sorted(set().union(*group)) for group in groups)


def test_one_word_100_000_times_in_each_of_two_documents():
    result = cluster_snippets(["lava " * 100_000] * 2, "stc", base_clusters=0, **AS_GIVEN)
    [cluster] = result.clusters
    assert cluster["keys"] == ["0", "1"] and len(cluster["label"]) < 100
