from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from indexer.text import boilerplate
from indexer.text.words import split
from tests import reference

PASSAGES = [("alpha",), ("beta", "gamma"), tuple("abcd"), tuple("efghijk"), ("beta", "delta", "x")]


@given(st.lists(st.lists(st.sampled_from(PASSAGES), max_size=6), max_size=8), st.integers(2, 5))
def test_boilerplate_equals_a_plain_count(documents, min_documents):
    title = " ".join(PASSAGES[3])  # Repeated in every title, where nothing is ignored.
    bodies = [". ".join(map(" ".join, passages)) for passages in documents]
    words = split([text.encode() for body in bodies for text in (title, body)])
    found = boilerplate.find_boilerplate(boilerplate.body_passages(words), min_documents)
    ignored = reference.ignored_passages(documents, min_documents, boilerplate.MIN_RUN_WORDS)

    texts = boilerplate.passage_texts(words, found.ignored)
    holders = dict(zip(map(texts.get, found.ignored.tolist()), found.documents, strict=True))
    assert holders == Counter(" ".join(passage) for own in ignored for passage in set(own))

    left = boilerplate.without_boilerplate(words, words.numbers, found.frequent)
    spellings = words.spellings.tolist()
    for row, (passages, own) in enumerate(zip(documents, ignored, strict=True)):
        kept = left.values[left.offsets[2 * row] : left.offsets[2 * row + 2]]
        expected = Counter(title.split() + [word for passage in passages for word in passage])
        expected -= Counter(word for passage in own for word in passage)
        assert Counter(spellings[number] for number in kept) == expected
        for other, theirs in enumerate(ignored):
            assert (found.families[row] == found.families[other]) == (sorted(own) == sorted(theirs))
