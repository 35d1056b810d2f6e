import gzip

import pytest

from indexer.errors import SourceError
from indexer.sources import wordlists

WORDS = ["der", "Größe", "Häuser", "New York", "1990", "Wabe"]
COUNTS = [1234567, 98765, 4321, 950, 40, 3]


def listing(pattern, header=""):
    rows = enumerate(zip(WORDS, COUNTS, strict=True), 101)
    return header + "".join(pattern.format(id=n, word=w, count=c) + "\n" for n, (w, c) in rows)


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "words.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


LEIPZIG = listing("{id}\t{word}\t{count}")
SAVED = {
    "Leipzig": LEIPZIG,
    "Leipzig with four columns": listing("{id}\t{word}\t{word}\t{count}"),
    "Leipzig through a spreadsheet": listing('"{id}";"{word}";"{count}"'),
    "tabs": listing("{word}\t{count}"),
    "spaces": listing("{word} {count}"),
    "uniq -c": listing("{count:>8} {word}"),
    "count first": listing("{count}\t{word}"),
    "a header": listing("{word},{count}", "word,count\n"),
    "a title and empty rows": listing("{word};{count}\n;", "Word list\n\nWort;Anzahl\n"),
    "a space after the comma": listing("{word}, {count}"),
    "a column of notes": listing("{word},{count},checked,"),
    "grouped digits": listing('{word},"{count:,}"'),
    "German grouped digits": listing("{word};{count:,}").replace(",", "."),
    "counts as floats": listing("{word}\t{count}.0"),
    "exponents": listing("{word},{count:E}"),
    "German exponents": listing("{word};{count:e}").replace(".", ","),
    "a total": listing("{word},{count}") + f"Total,{sum(COUNTS)}\n",
    "BOM and CRLF": LEIPZIG.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": LEIPZIG.encode("utf-16"),
    "Windows-1252": LEIPZIG.encode("cp1252"),
    "gzip": gzip.compress(LEIPZIG.encode()),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_list_reads_the_same_however_it_was_saved(saved, content):
    assert wordlists.read_counts(saved(content)) == (WORDS, COUNTS)


def test_a_line_skipped_as_a_header_is_named(saved, caplog):
    caplog.set_level("INFO", "indexer")
    assert wordlists.read_counts(saved("\nder\t#####\nund\t1e+05\n")) == (["und"], [100_000])
    [message] = caplog.messages
    assert message.endswith(r"line 2: has no count, so 'der\t#####' is skipped as a header")


def test_a_leipzig_list_starts_with_punctuation(saved):
    marks = ['"', ",", ";", "!"]
    content = "".join(f"{n}\t{mark}\t{n * 7}\n" for n, mark in enumerate(marks, 1)) + LEIPZIG
    assert wordlists.read_counts(saved(content)) == (marks + WORDS, [7, 14, 21, 28, *COUNTS])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LEIPZIG + "107\tImker\tviele\n", r"words.txt, line 7: .*not '107\\tImker\\tviele'"),
        ("der\t0.035\nund\t12\n", "line 1: expected a word and its count as a whole number"),
        ("der\t1.25E+01\nund\t12\n", "line 1: expected"),
        ("der\t1\t900\nund\t2\t800\n", "line 1: expected"),
        ("der\nund\n", "holds no words with counts"),
        ("", "holds no words with counts"),
        (bytes(range(256)) * 9, "binary data"),
    ],
)
def test_a_bad_list_is_refused_with_its_place(saved, content, message):
    with pytest.raises(SourceError, match=message):
        wordlists.read_counts(saved(content))


def test_a_list_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(wordlists, "MAX_LIST_BYTES", 50)
    with pytest.raises(SourceError, match="larger than the limit"):
        wordlists.read_counts(saved(gzip.compress(LEIPZIG.encode())))


@pytest.mark.parametrize("pattern", ["{}\t{}", "{} {}", '"{}";"{}"', "{},{}", "{}\t{}\tVERB"])
def test_base_forms(saved, pattern):
    content = f"{pattern.format('ging', 'gehen')}\n{pattern.format('Mäuse', 'Maus')}\n"
    assert wordlists.read_base_forms(saved(content)) == (["ging", "Mäuse"], ["gehen", "Maus"])


def test_base_forms_leave_out_phrases_and_refuse_a_lone_word(saved):
    assert wordlists.read_base_forms(saved("ging aus\tausgehen\nsah\tsehen")) == (
        ["sah"],
        ["sehen"],
    )
    with pytest.raises(SourceError, match="line 2: expected a form and its base form"):
        wordlists.read_base_forms(saved("sah\tsehen\nging\n"))
