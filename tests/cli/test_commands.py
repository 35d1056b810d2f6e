import json
import re

import pytest

from tests.samples import generated, url_with

RECORDS = generated(16)


def rows(command, *arguments):
    result = command(*arguments, "--format", "json")
    assert result.code == 0, result.err
    return json.loads(result.out)


def test_a_run_logs_plain_lines_and_names_its_database(command, index, url, write_jsonl):
    result = command("run", write_jsonl(RECORDS), "--db", url_with(url, password="s3cret"))
    assert result.code == 0 and "16 added, 0 changed, 0 removed" in result.out
    assert result.out.endswith(f"Database: {index.name}\n")
    assert all(re.match(r"[\d-]{10} [\d:]{8} \w", line) for line in result.err.splitlines())
    assert "neighbours: done" in result.err and "\x1b" not in result.err
    assert "s3cret" not in result.out + result.err
    assert vars(command("run", "--quiet")) == {"code": 0, "out": "", "err": ""}


def test_commands_print_what_their_methods_return(command, index, write_jsonl):
    summary = rows(command, "run", write_jsonl(RECORDS))
    assert (summary["database"], summary["documents"]) == (index.name, 16)
    assert rows(command, "similar", "d00000", "-k", 3) == index.similar("d00000", 3)
    assert rows(command, "collections") == index.collections()
    assert rows(command, "documents", "--collection", "archive") == index.documents()
    assert rows(command, "lexicon", "list") == index.lexicon_list()
    assert rows(command, "lexicon", "lookup", "Häuser") == index.lexicon_lookup("Häuser")
    assert rows(command, "remove", "d00001", "d00002")["removed"] == 2
    assert rows(command, "run", "--dry-run") == index.run(dry_run=True) != []
    assert rows(command, "remove", "--collection", "archive", "--everything")["documents"] == 0


@pytest.mark.german
def test_options_reach_the_run_and_an_empty_value_clears_one(command, index, write_jsonl):
    source = write_jsonl({"id": one["id"], "text": "x", "Prosa": one["text"]} for one in RECORDS)
    options = ["--field", "text=Prosa", "--exclude", "a", "--exclude", "b", "--append"]
    rows(command, "run", source, *options, "--ceiling", 0, "--no-duplicates", "--stop-term", "Bee")
    [collection] = index.collections()
    assert collection["options"] == {"fields": {"text": "Prosa"}, "exclude": ["a", "b"]}
    assert rows(command, "run", "--field", "", "--exclude", "")["changed"] == 16
    [collection] = index.collections()
    assert (collection["options"], collection["append"]) == ({}, True)
    settings = index.sql("SELECT settings FROM indexer.runs ORDER BY id DESC")[0]["settings"]
    assert [settings[n] for n in ("ceiling", "duplicates", "stop_terms")] == [0, False, ["bee"]]


def test_a_lexicon_is_imported_built_and_reset(command, write_jsonl, tmp_path):
    (words := tmp_path / "words.txt").write_text("1\tun\t5\n2\tdau\t3\n")
    assert rows(command, "lexicon", "import", words, "--language", "cy")[0]["words"] == 8
    source = write_jsonl([{"id": 1, "Testun": "un dau tri"}])
    build = "lexicon", "build", source, "--language", "cy", "--field", "text=Testun"
    assert rows(command, *build)[0]["words"] == 3
    assert [command("lexicon", "reset", "--language", "cy").code for _ in range(2)] == [0, 2]


def test_only_a_newly_failing_file_changes_the_exit_code(command, tmp_path):
    (tmp_path / "good.txt").write_text(RECORDS[0]["text"])
    (tmp_path / "bad\x1b[2J.txt").write_bytes(bytes(range(256)) * 9)
    first = command("run", tmp_path)
    assert first.code == 7 and "1 problem (1 new)" in first.out
    assert "warning: bad\\x1b[2J.txt in " in first.err
    assert vars(command("run", "-q")) == {"code": 0, "out": "", "err": ""}
    assert [row["key"] for row in rows(command, "problems")] == ["bad\x1b[2J.txt"]


def test_a_mistake_gets_one_line_and_its_exit_code(command, index, write_jsonl, tmp_path):
    index.run(write_jsonl(RECORDS))
    before = index.documents()
    for code, message, *arguments in [
        (2, "no document with the key 'a\\nb'", "similar", "a\nb"),
        (2, "not valid UTF-8", "similar", "caf\udce9"),
        (2, "k must be 1 or more", "similar", "d00000", "-k", 0),
        (2, "no collection 'x'", "documents", "--collection", "x"),
        (2, "OURS=THEIRS", "run", "--field", "text"),
        (2, "there is no index in", "similar", "x", "--db", tmp_path / "none"),
        (2, "not a private server", "db", "stop"),
        (3, "gone.jsonl: no such file", "run", tmp_path / "gone.jsonl"),
        (3, "line 2: the id 'd00000'", "run", write_jsonl(RECORDS[:1] * 2, "twice.jsonl")),
        (3, "bad.jsonl, line 1", "run", write_jsonl([{"id": 1}], "bad.jsonl")),
        (3, "~draft.txt: cannot be read", "similar", "--file", "~draft.txt"),
        (3, "~hits.txt: no such file", "cluster", "--snippets", "~hits.txt"),
        (2, "~maps/a.svg: cannot be written", "map", "d00000", "-o", "~maps/a.svg"),
        (2, "name of a file or folder is empty", "lexicon", "import", "", "--language", "cy"),
        (2, "the key 'True'", "cluster", "--query", "SELECT true"),
        (4, "syntax error", "sql", "SELEKT"),
        (6, "--allow-removal", "run", write_jsonl(RECORDS[:1])),
    ]:
        result = command(*arguments)
        assert (result.code, result.out) == (code, ""), arguments
        [line] = result.err.splitlines()
        assert line.startswith("indexer: ") and message in line
    assert index.documents() == before and not (tmp_path / "none").exists()


def test_a_tilde_is_the_home_folder(index, write_jsonl, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_jsonl(RECORDS[:2])
    assert len(index.run("~/archive.jsonl", dry_run=True)) == 2


def test_a_password_in_the_wrong_place_is_neither_shown_nor_stored(command, index, write_jsonl):
    index.run(write_jsonl([]))
    url = "postgresql://me:s3cret@localhost/archive"
    for arguments in [
        [url],
        ["run", url],
        ["run", url.replace("postgresql", "https")],  # Its last part is a collection's name.
        ["run", "dbname=archive password=s3cret"],
        ["run", f"--collection={url}"],
        ["db", "url", "postgresql:///archive?password=s3cret"],
    ]:
        result = command(*arguments)
        assert result.code == 2 and "--db" in result.err and "s3cret" not in result.err
    assert "s3cret" not in str(index.sql("SELECT * FROM indexer.runs"))
