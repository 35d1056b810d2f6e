import bz2
import gzip
import io
import lzma
from datetime import date
from pathlib import Path

import pytest

from indexer import sources
from indexer.errors import UsageError
from indexer.sources import jsonl
from indexer.sources.records import Document
from tests.sources.reading import documents, parsed, records, refusal, saved

GOOD = '{"id": "a", "title": "Größe", "text": "Süßer Honig"}\n'
LINES = GOOD + '{"id": 2, "text": "Wachs", "date": "2024-03-01"}\n'
EXPECTED = [
    Document("a", "Größe", "Süßer Honig".encode()),
    Document("2", "", b"Wachs", published=date(2024, 3, 1)),
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("a.NDJSON", LINES.rstrip()),
        ("a.jsonl", LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("a.jsonl", LINES.encode("utf-16")),
        ("a.jsonl.GZ", gzip.compress(LINES.encode())),
        ("a.jsonl.xz", lzma.compress(LINES.encode())),
        ("a.jsonl.bz2", bz2.compress(LINES.encode())),
        ("a.jsonl.gz", LINES),  # A browser has unpacked it.
    ],
    ids=range(8),
)
def test_files_as_saved(tmp_path, name, content):
    path = saved(tmp_path / name, content)
    assert documents(path) == EXPECTED
    assert sources.default_name(path) == "a"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "text": "cut', "not valid JSON: Unterminated string"),
        ("{'id': 'b'}", "not valid JSON"),
        ('{"id": "b", "text": ""} {}', "not valid JSON: Extra data at column 25"),
        ('"words"', "not a JSON object"),
        ('{"text": "x"}', "no \"id\" field (found: 'text'); name one with --field id=NAME"),
        ('{"id": "b"}', 'no "text" field'),
        ('{"id": " ", "text": "x"}', '"id" is empty'),
        ('{"id": null, "text": "x"}', '"id" is empty'),
        ('{"id": true, "text": "x"}', '"id" must be text, not true'),
        ('{"id": "b\\u0000", "text": "x"}', "NUL"),
        ('{"id": "' + "ä" * 1001 + '", "text": "x"}', "limit of 2,000 bytes"),
        ('{"id": "b", "text": ["x"]}', '"text" must be text, not ["x"]'),
        ('{"id": "b", "text": "x", "aliases": [{}]}', '"aliases" must be text'),
        ('{"id": "b", "text": "x", "date": "soon"}', "cannot read the date 'soon'"),
        ('{"id": "b", "text": "x", "date": "01/02/2024"}', "--date-order"),
        ('{"id": "b", "text": "x", "lang": "Cobol"}', "pass --field language="),
        ('{"id": "b", "text": "x", "title": "\\ud83d"}', "half of a character"),
        ('{"id": "b", "text": "Süß"}'.encode("cp1252"), "not valid UTF-8"),
        ('{"id": "b", "text": "", "x": ' + "[" * 100 + "]" * 100 + "}", "100 levels"),
        ('{"id": "b", "text": "", "x": ' + "[" * 100_000, "100 levels"),
    ],
    ids=range(20),
)
def test_a_bad_record_is_named_by_file_line_and_cause(tmp_path, line, cause):
    line = line if isinstance(line, bytes) else line.encode()
    message = refusal(saved(tmp_path / "a.jsonl", GOOD.encode() + b"\n" + line))
    assert message.startswith("a.jsonl, line 3: ")
    assert cause in message


def test_a_line_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_DOCUMENT_BYTES", 100)
    path = saved(tmp_path / "a.jsonl", GOOD + GOOD.replace("Honig", "x" * 100))
    assert refusal(path).startswith("a.jsonl, line 2: larger than the limit")


def test_an_array_under_the_name_of_json_lines(tmp_path):
    assert documents(saved(tmp_path / "a.jsonl", f"[\n{GOOD}]")) == EXPECTED[:1]


@pytest.mark.parametrize("packer", [gzip, lzma, bz2])
def test_a_cut_archive(tmp_path, packer):
    path = saved(tmp_path / "a.jsonl.gz", packer.compress(LINES.encode())[:-9])
    assert refusal(path).startswith("a.jsonl.gz: cannot be read: ")


def test_a_data_frames_gaps(tmp_path):
    line = '{"id": 17.0, "title": NaN, "text": "x", "date": NaN, "aliases": NaN, "score": NaN}'
    expected = Document("17", "", b"x", metadata='{"score":null}')
    assert documents(saved(tmp_path / "a.jsonl", line)) == [expected]


def test_only_changed_lines_are_parsed(tmp_path):
    path = saved(tmp_path / "a.jsonl", LINES)
    first, digest = records(path), sources.digest(path)
    second = records(saved(path, "\n" + LINES.replace("Wachs", "Pollen")), first)
    assert [(record.key, record.line) for record in second] == [("a", 2), ("2", 3)]
    assert parsed(second) == ["2"]
    assert digest != sources.digest(path)
    assert digest == sources.digest(saved(path, LINES))


@pytest.mark.parametrize(
    ("content", "kind"),
    [(gzip.compress(GOOD.encode()), None), ("id;title;text\na;Größe;Süßer Honig".encode(), "csv")],
    ids=["jsonl", "csv"],
)
def test_stdin(monkeypatch, content, kind):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    [record] = records(Path("-"), input_format=kind)
    assert record.document == EXPECTED[0]
    assert record.place.startswith("stdin, line ")
    assert sources.digest(Path("-")) is None


def test_sources_that_cannot_be_read(tmp_path):
    assert refusal(tmp_path / "a.jsonl") == "a.jsonl: no such file or folder"
    path = saved(tmp_path / "a.dump", LINES)
    assert "--input-format" in refusal(path)
    assert documents(path, input_format="jsonl") == EXPECTED
    with pytest.raises(UsageError, match="choose from jsonl"):
        records(path, input_format="yaml")


def test_a_record_gives_one_document_however_it_was_saved(write_jsonl):
    clean = "Größere Waben finden\nsich oben."
    saved_otherwise = "Gro\u0308ße\xadre Wa\u200bben \ufb01nden\r\nsich oben."
    expected, found = (
        documents(write_jsonl([{"id": 1, "title": text, "text": text, "note": [text]}]))
        for text in (clean, saved_otherwise)
    )
    assert found == expected and found[0].body == clean.encode()


def test_an_endless_title_or_alias_is_cut(write_jsonl):
    [found] = documents(
        write_jsonl([{"id": 1, "text": "", "title": "a" * 9999, "alias": "b" * 9999}])
    )
    assert (found.title, found.aliases) == ("a" * 300, ("b" * 300,))
