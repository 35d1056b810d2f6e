from math import log2

import pytest

from benchmarks.corpus import Truth
from benchmarks.quality import label_precision, links_ndcg, ndcg, scores, see_also_ndcg

SECOND_PLACE = 1 / log2(3)
THIRD_PLACE = 1 / 2
TEN = [f"other{number}" for number in range(10)]


@pytest.mark.parametrize(
    ("ranking", "relevant", "expected"),
    [
        (["a", "b", "x"], {"a", "b"}, 1),
        (["x", "a"], {"a"}, SECOND_PLACE),
        (["a", "x", "b"], {"a", "b"}, (1 + THIRD_PLACE) / (1 + SECOND_PLACE)),
        (["a"], {"a", "b"}, 1 / (1 + SECOND_PLACE)),
        ([], {"a"}, 0),
        ([*TEN, "a"], {"a"}, 0),
        (TEN, {*TEN, "a"}, 1),
    ],
)
def test_ndcg(ranking: list[str], relevant: set[str], expected: float) -> None:
    assert ndcg(ranking, relevant) == pytest.approx(expected)


def test_links_of_both_kinds_count_for_both_ends() -> None:
    neighbours = {"a": ["c", "b"], "b": ["c", "a"]}
    score = links_ndcg(neighbours, inline={"a": ["b"]}, see_also={"c": ["a"]})
    assert score == pytest.approx((1 + SECOND_PLACE + 0) / 3)


def test_documents_without_a_link_to_another_are_not_scored() -> None:
    neighbours = {"a": ["b"], "b": ["a"], "c": ["a"], "d": ["a"]}
    assert links_ndcg(neighbours, inline={"a": ["b"], "c": ["c"], "d": []}, see_also={}) == 1


def test_see_also_skips_inline_neighbours_before_taking_ten() -> None:
    neighbours = {"a": [*TEN, "x", "b"], "b": ["a"]}
    inline = {"a": TEN[1:], TEN[0]: ["a"]}
    score = see_also_ndcg(neighbours, inline, see_also={"a": ["b"]})
    assert score == pytest.approx((SECOND_PLACE + 1) / 2)


def test_see_also_keeps_a_neighbour_with_both_kinds_of_link() -> None:
    neighbours = {"a": ["b"], "b": ["a"]}
    assert see_also_ndcg(neighbours, inline={"a": ["b"]}, see_also={"b": ["a"]}) == 1


def test_precision_counts_empty_places_as_misses() -> None:
    labels = {"a": "red", "b": "red", "c": "red", "d": "blue"}
    neighbours = {"a": ["b", "d", "c"], "b": ["a"], "d": ["a"]}
    assert label_precision(neighbours, labels) == pytest.approx((0.2 + 0.1 + 0 + 0) / 4)


def test_precision_looks_at_ten_places_of_labelled_documents() -> None:
    neighbours = {"a": [*TEN, "b"], "b": ["a"], TEN[0]: TEN[1:]}
    assert label_precision(neighbours, {"a": "red", "b": "red"}) == pytest.approx((0 + 0.1) / 2)


@pytest.mark.parametrize(
    ("truth", "names"),
    [
        (Truth({}, {}, {}), []),
        (Truth({"a": "red"}, {}, {}), ["P@10"]),
        (Truth({}, {"a": ["b"]}, {}), ["links nDCG@10"]),
        (Truth({}, {}, {"a": ["b"]}), ["links nDCG@10", "see-also nDCG@10"]),
    ],
)
def test_only_what_the_truth_supports_is_scored(truth: Truth, names: list[str]) -> None:
    assert list(scores({}, truth)) == names
