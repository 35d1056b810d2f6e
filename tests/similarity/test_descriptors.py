from functools import cache

import numpy as np
import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from indexer.hashing import hash_lines
from indexer.ragged import Lines, Ragged
from indexer.settings import Settings
from indexer.similarity.descriptors import describe, descriptors_of
from indexer.text.lexicon import built_in, compile_lexicon
from indexer.text.vocabulary import resolve
from indexer.text.words import split
from tests import reference


@cache
def lexicon(language):
    return compile_lexicon(language, built_in(language))


@cache
def pool(language):
    """Forms from the commonest to the rarest, some in capitals, and some that are not listed."""
    forms = [form for form in wordfreq.get_frequency_dict(language, "large") if form.isalpha()]
    forms = [forms[int(len(forms) ** (step / 300)) - 1] for step in range(301)]
    forms = [form for form in forms if form.isascii() or language == "de"]
    return [*forms, *map(str.title, forms[::7]), "qzxvbl", "Hauses", "Häuser", "1987", "doesn't"]


@pytest.mark.parametrize("language", ["de", "en"])
@given(data=st.data(), min_class=st.integers(1, 14), min_count=st.sampled_from([1, 3, 50, 5000]))
def test_descriptors_equal_a_plain_reading_of_the_formula(language, data, min_class, min_count):
    text = st.lists(st.sampled_from(pool(language)), max_size=60).map(" ".join)
    documents = data.draw(st.lists(st.tuples(text, text), min_size=1, max_size=4))
    words = split([text.encode() for document in documents for text in document])
    vocabulary = resolve([words], lexicon(language))
    vectors = describe(
        Ragged(words.offsets, vocabulary.spelling_terms[vocabulary.running_text(0)]),
        vocabulary.terms,
        np.zeros(len(vocabulary.terms.ids), bool),
        Settings(min_class=min_class, min_count=min_count),
    )
    for row, document in enumerate(documents):
        own = descriptors_of(vectors).take(np.array([row]))
        expected = reference.descriptors(" ".join(document), language, min_class, min_count)
        ids = hash_lines(Lines.of(list(expected))).tolist()
        found = dict(
            zip(vocabulary.terms.ids[own.terms].tolist(), own.classes.tolist(), strict=True)
        )
        assert found == dict(zip(ids, expected.values(), strict=True))
