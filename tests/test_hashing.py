import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.hashing import find, hash_lines, number
from indexer.ragged import Lines


@given(st.integers(0, 5_000), st.integers(1, 10_000))
def test_numbers_go_by_first_appearance(count, spread):
    hashes = np.random.default_rng(count).integers(-spread, spread, count) * 3_037
    numbered = {}
    expected = [numbered.setdefault(value, len(numbered)) for value in hashes.tolist()]
    numbers, firsts = number(hashes)
    assert numbers.tolist() == expected
    assert hashes[firsts].tolist() == list(numbered)


def test_find():
    assert find(np.array([7, 8, 5, 7]), np.array([5, 7])).tolist() == [1, -1, 0, 1]


def test_term_ids_are_part_of_the_storage_format():
    def plainly(word):
        state = 0xCBF29CE484222325
        for byte in word.encode():
            state = (state ^ byte) * 0x100000001B3 % 2**64
        state = (state ^ state >> 33) * 0xFF51AFD7ED558CCD % 2**64
        return state ^ state >> 33

    words = ["haus", "grösse", ""]
    assert hash_lines(Lines.of(words)).view(np.uint64).tolist() == list(map(plainly, words))
