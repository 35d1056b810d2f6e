import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.hashing import Numbering, find, hash_lines, number
from indexer.ragged import Lines


@given(st.integers(0, 5_000), st.integers(1, 10_000))
def test_numbers_go_by_first_appearance(count, spread):
    hashes = np.random.default_rng(count).integers(-spread, spread, count) * 3_037
    numbered = {}
    expected = [numbered.setdefault(value, len(numbered)) for value in hashes.tolist()]
    numbers, firsts = number(hashes)
    assert numbers.tolist() == expected
    assert hashes[firsts].tolist() == list(numbered)


@given(st.lists(st.integers(0, 3_000), max_size=4))
def test_a_numbering_goes_on_from_call_to_call(sizes):
    numbering, numbered = Numbering(), {}
    for size in sizes:
        hashes, before = np.random.default_rng(size).integers(0, 4_000, size) * 7_919, len(numbered)
        numbers, firsts = numbering.add(hashes)
        assert numbers.tolist() == [numbered.setdefault(h, len(numbered)) for h in hashes.tolist()]
        assert hashes[firsts].tolist() == list(numbered)[before:]
    assert numbering.hashes.tolist() == list(numbered)


@given(st.integers(0, 1_100), st.integers(0, 1_100))
def test_find(wanted, known):
    chance = np.random.default_rng(0)
    wanted, known = chance.integers(0, 2_000, wanted), chance.permutation(2_000)[:known]
    positions = {value: position for position, value in enumerate(known.tolist())}
    assert find(wanted, known).tolist() == [positions.get(value, -1) for value in wanted.tolist()]


def test_term_ids_are_part_of_the_storage_format():
    def plainly(word):
        state = 0xCBF29CE484222325
        for byte in word.encode():
            state = (state ^ byte) * 0x100000001B3 % 2**64
        state = (state ^ state >> 33) * 0xFF51AFD7ED558CCD % 2**64
        return state ^ state >> 33

    words = ["haus", "grösse", ""]
    assert hash_lines(Lines.of(words)).view(np.uint64).tolist() == list(map(plainly, words))
