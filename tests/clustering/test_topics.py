import numpy as np
import pytest

from indexer.clustering.kmeans import first_centres, merged, nearest, settle
from indexer.clustering.succession import inherit
from indexer.clustering.topics import Topics, find_topics, update_topics
from indexer.ragged import offsets_of
from indexer.similarity.neighbours import Neighbours
from indexer.similarity.weights import Weighted


def archive(matrix, places=20):
    """Vectors and exact neighbour lists for a dense matrix with a row per document."""
    matrix = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9)
    matrix = matrix.astype(np.float32)
    rows, terms = np.nonzero(matrix)
    offsets, norms = offsets_of((matrix > 0).sum(axis=1)), np.ones(len(matrix), np.float32)
    vectors = Weighted(
        offsets, terms.astype(np.uint32), matrix[rows, terms], norms, matrix.shape[1]
    )
    cosines = np.pad(matrix @ matrix.T * (1 - np.eye(len(matrix))), ((0, 0), (0, places)))
    best = np.argsort(-cosines, axis=1, kind="stable")[:, :places]
    scores = np.take_along_axis(cosines, best, axis=1).astype(np.float32)
    return vectors, Neighbours(np.where(scores > 0, best, -1).astype(np.int32), scores)


def planted(themes, seed=0):
    """Each three themes make a subject. Documents have words of both, and some that all use."""
    chance, matrix = np.random.default_rng(seed), np.zeros((len(themes), 1500))
    for row, theme in zip(matrix, themes, strict=True):
        row[chance.integers(0, 100, 8)] = 0.5
        row[100 + theme // 3 * 60 + chance.integers(0, 60, 20)] = 1
        row[600 + theme * 40 + chance.integers(0, 40, 8)] = 1.5
    return matrix


def assert_same_groups(found, wanted):
    assert len({*zip(found, wanted, strict=True)}) == len({*found}) == len({*wanted})


def assert_two_levels(topics, lists):
    top, sub = topics.numbers
    assert ((top >= 0) == (lists.rows[:, 0] >= 0)).all()
    assert not {*top} & {*sub} - {-1}
    assert all(len({*top[sub == number]}) == 1 for number in {*sub} - {-1})
    assert all(len({*(sub[top == number] >= 0)}) == 1 for number in {*top})
    assert (sub[top < 0] < 0).all()
    assert ((topics.centralities >= 0) & (topics.centralities <= 1)).all()


def padded(topics, size):
    more = (0, 0), (0, size - topics.numbers.shape[1])
    return Topics(
        np.pad(topics.numbers, more, constant_values=-1), np.pad(topics.centralities, more)
    )


THEMES = np.arange(240) % 12


@pytest.fixture(scope="module")
def first():
    return find_topics(*archive(planted(THEMES)), 4)


def test_planted_subjects_and_themes_are_found(first):
    assert_same_groups(first.numbers[0], THEMES // 3)
    assert_same_groups(first.numbers[1], THEMES)


@pytest.mark.parametrize("subjects", [2, 5, 8])
def test_the_number_of_topics_comes_from_the_documents(subjects):
    themes = np.arange(100) % subjects * 3 % 22
    vectors, lists = archive(planted(themes))
    assert_same_groups(find_topics(vectors, lists).numbers[0], themes)


def test_centrality_is_the_cosine_to_the_centroid(first):
    matrix = planted(THEMES)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    for numbers, centralities in zip(first.numbers, first.centralities, strict=True):
        centroids = (numbers[:, None] == numbers) @ matrix
        wanted = (matrix * centroids).sum(axis=1) / np.linalg.norm(centroids, axis=1)
        assert centralities == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("count", [1, 2, 7, 70])
def test_a_count_is_met(count):
    assert len({*find_topics(*archive(planted(THEMES)), count).numbers[0]}) == count


@pytest.mark.parametrize("count", [0, 4])
def test_newcomers_join_their_themes_or_form_a_subject_and_nobody_else_moves(first, count):
    themes = np.concatenate([THEMES, np.arange(12), [15] * 12])
    is_new = np.arange(len(themes)) >= len(THEMES)
    vectors, lists = archive(planted(themes))
    new = update_topics(vectors, lists, padded(first, len(themes)), is_new, is_new, 100, count)
    assert_two_levels(new, lists)
    assert (new.numbers[:, :240] == first.numbers).all()
    assert (new.numbers[:, 240:252] == first.numbers[:, :12]).all()
    assert {*new.numbers[1 if count else 0, 252:]} == {100}
    assert len({*new.numbers[0]}) == (count or 5)


def test_a_subject_that_arrives_a_document_a_night_gets_a_topic(first):
    matrix, topics = planted(np.append(THEMES, [15] * 10)), first
    for size in range(241, 251):
        rows = np.arange(size)
        night = rows == size - 1, rows >= 240, topics.numbers.max() + 1
        topics = update_topics(*archive(matrix[:size]), padded(topics, size), *night)
    assert_same_groups(topics.numbers[0], np.append(THEMES // 3, [5] * 10))


def test_a_changed_document_moves_only_if_its_subject_has_changed(first):
    themes, is_changed = THEMES.copy(), np.arange(240) < 2
    themes[1] = 11
    new = update_topics(*archive(planted(themes)), first, is_changed, np.zeros(240, bool), 100)
    assert (new.numbers == first.numbers[:, np.where(np.arange(240) == 1, 11, range(240))]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_archive_and_any_night_give_two_sound_levels(seed):
    chance = np.random.default_rng(seed)
    size, terms = chance.choice([0, 1, 2, 3, 9, 40, 120]), chance.choice([1, 4, 30, 400])
    count, places = chance.choice([0, 0, 3, 50]), chance.choice([1, 3, 20])
    matrix = 1.0 * (chance.random((size, terms)) < chance.choice([0.005, 0.1, 1]))
    vectors, lists = archive(matrix[: size // 2], places)
    old = find_topics(vectors, lists, count)
    assert_two_levels(old, lists)
    assert len({*old.numbers[0]} - {-1}) <= (count or size)
    is_changed = (np.arange(size) >= size // 2) | (chance.random(size) < 0.2)
    vectors, lists = archive(matrix, places)
    new = update_topics(vectors, lists, padded(old, size), is_changed, is_changed, 999, count)
    assert_two_levels(new, lists)


def test_k_means_and_wards_rule_find_the_clouds():
    chance, clouds = np.random.default_rng(0), np.arange(90) % 3
    points = (np.eye(3)[clouds] + chance.normal(0, 0.05, (90, 3))).astype(np.float32)
    centres, explained = settle(points, first_centres(points, 3, chance), 10)
    assert_same_groups(nearest(points, centres), clouds)
    left = ((points - centres[nearest(points, centres)]) ** 2).sum()
    assert explained + left == pytest.approx((points**2).sum(), rel=1e-4)
    assert_same_groups(nearest(points, merged(points, points[:20])[3]), clouds)


def test_an_id_goes_to_one_heir_that_shares_enough():
    none = [-1] * 12
    new = np.array([[0, 0, 0, 1, 1, 2, 2, 2, 2, 2, 2, -1], none])
    old = np.array([[7, 7, 7, 7, 7, 8, 9, 9, 9, 9, -1, 4], none])
    assert inherit(new, old, (), 20).tolist() == [[7] * 3 + [21] * 2 + [9] * 6 + [-1], none]
    kept = inherit(new, old, {8}, 20)
    assert kept[0, 5:11].tolist() == [9] * 6
    assert kept[1].tolist() == [-1] * 5 + [8] + [22] * 5 + [-1]
