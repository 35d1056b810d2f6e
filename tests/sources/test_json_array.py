import json

import pytest

from indexer.sources import json_array
from tests.sources.reading import documents, parsed, records, refusal, saved

RECORDS = [
    {"id": "a", "title": 'Größe ]}, "', "text": "Honig 🐝\n\\", "more": [{"x": -1.5e-7}, None]},
    {"id": 2, "title": float("nan"), "text": "Wachs", "score": float("-inf"), "ok": False},
]
PRETTY = json.dumps(RECORDS, indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        PRETTY.replace("\n", "\r\n").encode("utf-8-sig"),
        PRETTY.encode("utf-16"),
        json.dumps({"count": 2, "tags": [{"id": 1}], "articles": RECORDS}),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    ],
    ids=["compact", "windows", "utf-16", "wrapped", "in a row"],
)
def test_reads_like_json_lines(tmp_path, write_jsonl, content):
    assert documents(saved(tmp_path / "a.JSON", content)) == documents(write_jsonl(RECORDS))


def test_the_buffer_may_end_anywhere(tmp_path, monkeypatch):
    path = saved(tmp_path / "a.json", json.dumps(RECORDS, indent=1))
    expected = records(path)
    assert [record.line for record in expected] == [2, 13]
    for size in range(1, path.stat().st_size):
        monkeypatch.setattr(json_array, "_CHUNK", size)
        assert records(path) == expected


@pytest.mark.parametrize("content", ["", " [ ]\n"])
def test_no_records(tmp_path, content):
    assert records(saved(tmp_path / "a.json", content)) == []


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (b',\n{"id": 2}]', 'line 2: there is no "text" field'),
        (b',\n{"id": 2,\n"text": oops}]', "line 3: not valid JSON: Expecting value"),
        (b'\n{"id": 2, "text": ""}]', "line 2: not valid JSON: a comma is missing"),
        (b"", "line 1: not valid JSON: the file breaks off"),
        (b',\n{"id": 2, "text": "cu', "line 2: not valid JSON: Unterminated string"),
        (b",\n7]", "line 2: not a JSON object"),
        (b',\n{"id": 2, "text": "S\xfc\xdf"}]', "line 2: not valid UTF-8"),
        (b",\n" + b"[" * 100_000, "line 2: nested deeper"),
    ],
    ids=range(8),
)
def test_a_bad_record_is_named(tmp_path, rest, message):
    path = saved(tmp_path / "a.json", b'[{"id": 1, "text": ""}' + rest)
    assert refusal(path).startswith(f"a.json, record 2, {message}")


def test_the_limit_is_on_a_record_and_not_the_array(tmp_path, monkeypatch):
    monkeypatch.setattr(json_array, "MAX_DOCUMENT_BYTES", 100)
    many = [{"id": number, "text": "x" * 50} for number in range(20)]
    assert len(records(saved(tmp_path / "a.json", json.dumps(many)))) == 20
    many[5]["text"] *= 2
    assert "record 6, line 1: larger than" in refusal(saved(tmp_path / "a.json", json.dumps(many)))


def test_only_changed_records_are_parsed(tmp_path):
    first = records(saved(tmp_path / "a.json", PRETTY))
    second = records(saved(tmp_path / "a.json", PRETTY.replace("Wachs", "Pollen")), first)
    assert [record.key for record in second] == ["a", "2"]
    assert parsed(second) == ["2"]
