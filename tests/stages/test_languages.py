import pytest

from indexer import Index, UsageError
from tests.samples import EXAMPLES, snapshot
from tests.text.prose import PROSE, SPACELESS

pytestmark = pytest.mark.german


def records(**texts):
    return [{"id": key, "text": text} for key, text in texts.items()]


def languages(index):
    return {row["key"]: row["language"] for row in index.documents()}


def main_language(index):
    return index.collections()[0]["main_language"]


MIXED = records(short="Lava", en=PROSE["en"], de=PROSE["de"], de2=PROSE["de"] + " Ende.")


def test_the_example_archive_is_sorted_into_its_two_languages(index):
    index.run(EXAMPLES, until="documents")
    found = languages(index)
    assert len(found) == 60 and all(key[:2] == code for key, code in found.items())


def test_a_short_text_leans_on_the_main_language_of_the_first_run(index, write_jsonl):
    index.run(write_jsonl(MIXED))
    assert languages(index) == {"short": "de", "en": "en", "de": "de", "de2": "de"}

    english = records(**{f"e{n}": f"{PROSE['en']} {n}" for n in range(9)})
    index.run(write_jsonl(MIXED + english + records(later="Magma")))
    assert (main_language(index), languages(index)["later"]) == ("de", "de")
    index.run(rebuild=True)
    assert main_language(index) == "de"

    assert index.run(rebuild=True, language="auto").changed == 2
    assert (main_language(index), languages(index)["later"]) == ("en", "en")


def test_the_shard_size_changes_neither_languages_nor_ids(
    index, new_database, template, write_jsonl
):
    index.run(write_jsonl(MIXED))
    with Index(new_database(template)) as other:
        other.run(write_jsonl(MIXED), shard_size=1)
        assert other.documents() == index.documents()
        assert snapshot(other) == snapshot(index)


def test_a_records_own_language_beats_the_option_which_beats_detection(index, write_jsonl):
    source = write_jsonl([*MIXED, {"id": "own", "text": PROSE["en"], "language": "de-CH"}])
    index.run(source, language="English")
    assert languages(index) == dict.fromkeys(["short", "en", "de", "de2"], "en") | {"own": "de"}
    assert index.run().changed == 0
    assert index.run(language="auto").changed == 3
    assert index.collections()[0]["language"] is None


def test_named_languages_count_towards_the_main_one(index, write_jsonl, caplog):
    named = [{"id": n, "text": "Lava", "language": "de"} for n in (1, 2)]
    index.run(write_jsonl(named + records(short="Magma")))
    assert languages(index)["short"] == "de" and "cannot tell" not in caplog.text


def test_a_guess_comes_with_a_warning(index, write_jsonl, caplog):
    index.run(write_jsonl(records(a="Lava", b="Magma")))
    assert "cannot tell the language" in caplog.text and "--language" in caplog.text
    assert main_language(index) == "en"


@pytest.mark.parametrize("language", [None, "de"])
def test_chinese_and_japanese_are_stored_and_reported(index, write_jsonl, caplog, language):
    source = write_jsonl(MIXED + records(zh=SPACELESS["zh"], ja=SPACELESS["ja"]))
    assert index.run(source, language=language).new_problems == 2
    messages = {row["key"]: row["message"] for row in index.problems()}
    assert messages["zh"].startswith("Chinese is written without spaces")
    assert messages["ja"].startswith("Japanese is written without spaces")
    assert messages["zh"] in caplog.text
    assert index.similar("zh") == []

    with source.open("a") as file:
        file.write('{"id": "new", "text": "Magma"}\n')
    summary = index.run()
    assert (summary.problems, summary.new_problems) == (2, 0)


def test_a_record_in_a_language_without_lexicon_is_a_problem(index, write_jsonl):
    index.run(write_jsonl([{"id": "a", "text": "Mesilased elavad tarus", "language": "et"}]))
    [problem] = index.problems()
    assert "no lexicon for the language Estonian" in problem["message"]


@pytest.mark.parametrize(
    ("language", "message"),
    [("zh", "without spaces"), ("et", "lexicon import"), ("Klingon", "unknown language")],
)
def test_an_unusable_language_option_is_refused(index, write_jsonl, tmp_path, language, message):
    for one in index, Index(tmp_path / "new"):
        with pytest.raises(UsageError, match=message):
            one.run(write_jsonl(MIXED), language=language)
    assert index.collections() == [] and not (tmp_path / "new").exists()


def test_a_small_list_takes_unlisted_words_for_descriptors(index, write_jsonl):
    rare = "Biavleren tjekker yngeltavler, honningtavler og varroamider i bistadet."
    other = "Varroamiderne spreder sig i bistaderne mellem yngeltavlerne og honningtavlerne."
    index.run(write_jsonl(records(a=f"{PROSE['da']} {rare}", b=other, c="Toget kører i morgen")))
    assert set(languages(index).values()) == {"da"}
    assert [edge[:2] for edge in snapshot(index, "edges")["edges"]] == [("archive:a", "archive:b")]
    loaded = {row["language"] for row in index.lexicon_list() if row["loaded_forms"]}
    assert loaded == {"da", "de", "en"}


def test_a_rebuild_keeps_no_unlisted_term_of_a_removed_text(index, write_jsonl):
    query = "SELECT term FROM indexer_private.terms WHERE term ~ '^(kvasirbr|ymerdr)'"
    records = [{"id": word, "text": f"Her bor en {word}."} for word in ("kvasirbryg", "ymerdrys")]
    index.run(write_jsonl(records), language="da", until="descriptors")
    assert len(index.sql(query)) == 2
    index.run(write_jsonl(records[:1]), rebuild=True, until="descriptors")
    assert index.sql(query) == [{"term": "kvasirbryg"}]
