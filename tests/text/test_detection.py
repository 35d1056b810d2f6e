import random
import unicodedata

import pytest
import wordfreq

from indexer.languages import LANGUAGES, language_code
from indexer.text.detection import spaceless_language, weigh_evidence
from indexer.text.lexicon import list_path, read_list
from indexer.text.words import fold, split, tidy
from tests.text.prose import PROSE, SPACELESS


def detect(texts, main=None):
    return weigh_evidence([("", text.encode()) for text in texts]).languages(main)


@pytest.mark.parametrize("main", [None, "en", "da", "nb", "cs", "es", "ru", "mk"])
def test_two_sentences_are_told_even_from_a_close_main_language(main):
    assert detect(PROSE.values(), main) == list(PROSE)


def test_capitals_and_decomposed_accents_change_nothing():
    codes = ["de", "fr", "el", "ru", "vi"]
    assert detect(unicodedata.normalize("NFD", PROSE[c].upper()) for c in codes) == codes


def test_every_built_in_language_can_be_detected():
    chance = random.Random(0)
    lists = (read_list(list_path(code, "small"), 1e-5) for code in LANGUAGES)
    texts = [" ".join(chance.choices(forms, weights, k=80)) for forms, weights in lists]
    assert detect(texts, "en") == list(LANGUAGES)


DOUBTFUL = [
    "",
    "Lava",
    "Die Hard",
    "12.5 13.7 2024-01-02",
    "x = sqrt(y); z[i] += f(x);",
    "Universitas Jakarta, Universitas Trisakti, Universitas Atma Jaya, Universitas Pancasila",
    "Kovalenko, Svensson, Oliveira, Dubois, Nakamura, Papadopoulos",
]


@pytest.mark.parametrize("main", [None, "de", "fi"])
def test_short_texts_names_and_code_get_the_main_language(main):
    assert detect(DOUBTFUL, main) == [main] * len(DOUBTFUL)


def test_a_quotation_does_not_change_the_language():
    assert detect([PROSE["de"] + ' Er sagte: "To be or not to be".'], "en") == ["de"]


def test_a_text_is_judged_alone():
    texts = [*PROSE.values(), *PROSE.values(), *DOUBTFUL]
    assert detect(texts, "de") == [detect([text], "de")[0] for text in texts]


@pytest.mark.parametrize("code", SPACELESS)
def test_scripts_without_spaces_are_recognised(code):
    assert spaceless_language("", SPACELESS[code].encode()) == code
    assert spaceless_language(SPACELESS[code], b"") == code
    assert spaceless_language("Linux", f"Ubuntu 22.04: {SPACELESS[code] * 9}".encode()) == code


def test_a_few_chinese_characters_leave_a_text_its_language():
    for text in PROSE.values():
        assert spaceless_language("", f"蜜蜂 {text}".encode()) is None


@pytest.mark.parametrize("code", [code for code in PROSE if code != "ko"])  # That needs MeCab.
def test_words_are_split_and_folded_as_wordfreq_does(code):
    text = f"{PROSE[code]} {PROSE[code].upper()}"
    words = split([text.encode()])
    forms = fold(tidy(words.spellings), code).tolist()
    expected = wordfreq.tokenize(text, "sr" if code == "sh" else code)
    assert [forms[number] for number in words.numbers] == expected


def test_all_of_wordfreq_that_has_spaces_is_built_in():
    assert set(wordfreq.available_languages()) - set(LANGUAGES) == {"ja", "zh"}


@pytest.mark.parametrize(
    ("name", "code"),
    [("DE", "de"), ("de_AT", "de"), ("German", "de"), ("no", "nb"), ("hr", "sh"), ("cy", "cy")],
)
def test_languages_go_by_their_usual_names(name, code):
    assert language_code(name) == code
