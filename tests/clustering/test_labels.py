import random
from collections import defaultdict
from functools import cache

import pytest

from indexer.clustering.labels import EXCERPT_CHARACTERS, Excerpt, label_groups
from indexer.clustering.phrases import MAX_WORDS, find_phrases
from indexer.ragged import Lines
from indexer.text.lexicon import Scale, WordList, compile_lexicon, list_path, read_list, stem


@cache
def lexicon_of(language):
    forms, frequencies = read_list(list_path(language, "small"), 5e-5)
    words = WordList(Lines.of(forms), stem(forms, language), frequencies, Scale())
    return compile_lexicon(language, words)


def labels(*groups, language="en", **options):
    """A text is a body, or a title and a body with a bar between."""
    texts = [Excerpt(*f"|{text}".split("|")[-2:], language) for group in groups for text in group]
    numbers = iter(range(len(texts)))
    members = [[next(numbers) for _ in group] for group in groups]

    def read(rows):
        return [texts[row] for row in rows]

    return label_groups(members, [0] * len(groups), read, lexicon_of, **options)


@pytest.mark.parametrize("seed", range(10))
def test_the_phrases_are_those_of_a_plain_count(seed):
    chance, words = random.Random(seed), ["oboe", "tuba", "harp", "of", "the"]
    texts = [[chance.choices(words, k=chance.randint(0, 7)) for _ in range(4)] for _ in range(5)]
    places = defaultdict(list)
    for row, text in enumerate(texts):
        for part in text:
            for end in range(len(part) + 1):
                for start in range(max(0, end - MAX_WORDS), end):
                    if not {part[start], part[end - 1]} & {"of", "the"}:
                        places[" ".join(part[start:end])].append(row)
    wanted = {key: rows for key, rows in places.items() if len({*rows}) > 1 or " " not in key}

    bodies = [chance.choice([". ", ", ", "\n"]).join(map(" ".join, text)) for text in texts]
    phrases = find_phrases([Excerpt("", body, "en") for body in bodies], lexicon_of, ())
    spans = ((phrases.numbers == number).nonzero()[0] for number in range(len(phrases.lengths)))
    found = {text: phrases.texts[at].tolist() for text, at in map(phrases.spelling, spans)}
    assert found == wanted


def test_a_label_is_the_shared_phrase_that_the_siblings_lack():
    bank = [
        f"The newsletter says that the Bank of England {verb}." for verb in ("won", "is", "met")
    ]
    reef = ["In the newsletter: a coral reef.", "The newsletter on a coral reef", "Coral reefs!"]
    assert [label.text for label in labels(bank, reef)] == ["Bank of England", "coral reef"]


def test_a_title_gives_the_form_and_compounds_stay_whole():
    rome = [
        "Römisches Reich|Es fiel.",
        "Am Ende des Römischen Reiches",
        "Zur Zeit des Römischen Reiches",
    ]
    state = ["Wir sind in Baden-Württemberg.", "Das ist Baden-Württemberg."]
    found = labels(rome, state, language="de")
    assert [label.text for label in found] == ["Römisches Reich", "Baden-Württemberg"]


def test_german_labels_are_not_inflected():
    sea = ["Es liegt am Kaspischen Meer.", "Sie sah das Kaspische Meer.", "Im Kaspischen Meer"]
    land = ["Das ist Afrikas.", "Er ist Afrikas.", "Wir sind in Afrika."]
    found = labels(sea, land, language="de")
    assert [label.text for label in found] == ["Meer", "Afrika"]


def test_what_stands_in_brackets_counts_for_little():
    cited = ["The oboe [in the Almanac, see the Almanac] (", "The oboe (from the Almanac)."]
    assert labels(cited, ["a harp"])[0].text == "oboe"
    assert "Almanac" in labels([text.replace("[", "").replace("(", "") for text in cited])[0].text


def test_an_abbreviation_is_no_label():
    texts = ["The oboe; it is in the Corp., the Corp., the Corp."] * 3
    assert labels(texts, ["a harp"])[0].text == "oboe"


def test_right_to_left_text_and_groups_without_words():
    found = labels(["זה מגדלור", "מגדלור של"], ["", "12 34"], [], language="he")
    assert [label.text for label in found] == ["מגדלור", "", ""]
    assert labels() == []


def test_stop_terms_and_cut_words_are_in_no_label():
    text = "a harp and the oboes".ljust(EXCERPT_CHARACTERS - 4) + "clarinet"
    assert labels([text, text], stop_terms=["oboe"])[0].key_terms == ("harp",)


def test_boilerplate_is_passed_over():
    footer = "Subscribe to the newsletter for {} euros a year"
    texts = [f"A harp.\n{footer.format(price)}." for price in (5, 7)]
    assert len(labels(texts)[0].key_terms) > 1
    assert labels(texts, boilerplate=[footer.format("#")])[0].key_terms == ("harp",)


def test_a_label_differs_from_one_that_a_sibling_keeps():
    group = ["the oboe, the oboe, the oboe and the tuba", "the oboe, the oboe, the oboe"] * 2
    group += ["the oboe, the oboe"] * 8
    assert labels(group, ["a harp"])[0].text == "oboe"
    assert labels(group, ["a harp"], kept={1: "Oboe"})[0].text == "oboe, tuba"


def test_each_key_term_stands_in_its_witnesses():
    texts = ["an oboe and a tuba", "a harp and a tuba", "the Harp and the oboe", "an oboe"]
    [label] = labels(texts)
    assert len(label.key_terms) == 3
    for place, witness in enumerate(label.witnesses):
        assert label.key_terms[place // 2] in texts[witness]
