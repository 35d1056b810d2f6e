import unicodedata

import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from indexer.text.lexicon import stem
from indexer.text.words import MAX_WORD_BYTES, fold, split, tidy
from tests.samples import EXAMPLES


def forms_of(*texts):
    words = split([text.encode() for text in texts])
    forms = fold(tidy(words.spellings)).tolist()
    running = [forms[number] for number in words.numbers]
    return [running[a:b] for a, b in zip(words.offsets, words.offsets[1:], strict=False)]


def passages_of(text):
    return split([text.encode()]).passages.values.tolist()


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("doesn't doesn’t", ["doesn't", "doesn't"]),
        ("Größe GRÖSSE", ["grösse", "grösse"]),
        (unicodedata.normalize("NFD", "Größe"), ["grösse"]),
        ("Sil\u00adben ﬁnden", ["silben", "finden"]),
        ("z.B. 3,5 km, Nord-Süd", ["z.b", "3,5", "km", "nord", "süd"]),
        (
            "l'eau 'quoted' _emphasis_ snake_case ____",
            ["l", "eau", "quoted", "emphasis", "snake_case"],
        ),
        ("Linux是一个操作系统 🙂", ["linux"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ('צה"ל צה״ל ג׳ון "שלום" a"b', ['צה"ל', "צה״ל", "ג׳ון", "שלום", "a", "b"]),
        ("a" * (MAX_WORD_BYTES + 1) + " b", ["b"]),
        ("", []),
    ],
)
def test_forms(text, forms):
    assert forms_of(text) == [forms]


def test_the_example_archive_splits_as_the_lexicon_was_split():
    for path in EXAMPLES.glob("*/*.txt"):
        text = path.read_text("utf-8")
        assert forms_of(text) == [wordfreq.lossy_tokenize(text, path.parent.name)], path


pieces = st.sampled_from(
    ["Haus", "größe", "ÉTÉ", "xyz", "1984", " ", "\n", ".", ",", "-", ":", "n't"]
)


@given(st.lists(st.lists(pieces, max_size=12).map("".join), max_size=5))
def test_texts_split_as_wordfreq_splits_each_of_them(texts):
    assert forms_of(*texts) == [wordfreq.lossy_tokenize(text, "de") for text in texts]


@given(st.lists(st.text(), max_size=4))
def test_any_text_splits_alike_alone_and_among_others(texts):
    assert forms_of(*texts) == [forms_of(text)[0] for text in texts]


def test_a_passage_is_known_by_its_words_whatever_its_numbers_and_punctuation():
    assert passages_of("Call us on 555 12. Thanks") == passages_of(
        "> Call us, on 7 1.000\n\nThanks!"
    )
    assert len(set(passages_of("one two. two one. one two three. One two"))) == 4


def test_a_korean_word_goes_by_its_longest_listed_start():
    forms = ["문서", "문서를", "문서에서는", "writer에서", "writer", "2024년"]
    assert stem(forms, "ko").tolist() == ["문서"] * 3 + ["writer"] * 2 + ["2024"]
