import json
import random

import pytest

from indexer.errors import BusyError, UsageError
from indexer.hypertext.output import Output
from indexer.markers import OUTPUT_MARKER


def fill(folder, files, finish=True):
    with Output(folder, "site") as output:
        for name, content in files.items():
            output.write(name, content)
        return output.finish() if finish else None


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != OUTPUT_MARKER)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_any_history_with_interruptions_leaves_the_wanted_files_and_the_users(tmp_path):
    chance = random.Random(0)
    names = ["a", "A", "b/c", "b/d/e", "f/g", "new\nline"]
    (tmp_path / "b").mkdir()
    (tmp_path / "b/mine").write_bytes(b"0")
    for _ in range(60):
        files = {name: b"%d" % chance.randrange(3) for name in chance.sample(names, 3)}
        before = contents(tmp_path)
        if changes := fill(tmp_path, files, finish=chance.random() < 0.5):
            assert contents(tmp_path) == files | {"b/mine": b"0"}
            same = len(files.items() & before.items())
            assert changes == (3 - same, same, len(before.keys() - files.keys()) - 1)
            assert (tmp_path / "f").exists() == ("f/g" in files)


def test_an_unchanged_rerun_touches_nothing(tmp_path):
    def stamps():
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in tmp_path.iterdir()}

    fill(tmp_path, {"a": b"1"})
    before = stamps()
    fill(tmp_path, {"a": b"1"})
    assert stamps() == before and tmp_path / OUTPUT_MARKER in before


def test_files_that_the_user_made_or_edited_stay(tmp_path, caplog):
    fill(tmp_path, {"edited": b"1", "dropped": b"1", "gone": b"1"})
    mine = {"edited": b"mine", "dropped": b"mine", "own": b"mine", "equal": b"2"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match="edited and 1 more: left alone"):
        fill(tmp_path, dict.fromkeys(["edited", "own", "equal", "new"], b"2"))
    assert contents(tmp_path) == mine | {"new": b"2"}
    assert "dropped: no longer wanted" in caplog.text
    fill(tmp_path, {})
    assert contents(tmp_path) == mine


def test_nothing_outside_is_reached_by_a_link_or_through_the_journal(tmp_path):
    out, outside = tmp_path / "out", tmp_path / "outside"
    fill(out, {"sub/a": b"1", "b": b"1"})
    (out / "sub").rename(outside)
    (out / "sub").symlink_to(outside)
    (out / "b").unlink()
    (out / "b").symlink_to(outside / "a")
    digest = json.loads((out / OUTPUT_MARKER).read_text().splitlines()[1])[1]
    with (out / OUTPUT_MARKER).open("a") as journal:
        journal.write(json.dumps(["../outside/a", digest]) + '\n["cut sh')
    with pytest.raises(UsageError, match="and 2 more"):
        fill(out, {"sub/a": b"2", "sub/new/c": b"2", "b": b"2"})
    fill(out, {})
    assert [path.name for path in outside.iterdir()] == ["a"] and contents(outside) == {"a": b"1"}
    with pytest.raises(ValueError, match="no new name"):
        fill(out, {"../x": b""})


def test_a_folder_has_one_writer_and_one_owner_whose_notes_last(tmp_path):
    (tmp_path / "large").write_bytes(data := bytes(range(256)) * 9000)
    with Output(tmp_path / "out", "site") as output:
        output.note(chosen=["where"])
        output.copy("copy", tmp_path / "large")
        with pytest.raises(BusyError):
            fill(tmp_path / "out", {})
    assert contents(tmp_path / "out") == {"copy": data}
    with Output(tmp_path / "out", "site") as output:
        assert output.notes == {"chosen": ["where"]}
    with pytest.raises(UsageError, match="indexer site"), Output(tmp_path / "out", "link"):
        pass
    with pytest.raises(UsageError, match="not a folder"):
        fill(tmp_path / "large", {})
