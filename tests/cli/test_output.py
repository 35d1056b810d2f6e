import csv
import io
import json
import os

import pytest

from indexer.cli.output import Format, print_rows

CONTROLS = "\x1b[2J\x1b]0;title\x07\x9b1m\u202e\r\nnext"
MARKUP = "[bold red]x[/] [link=y]:smile: <b>"
FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1"]
HOSTILE = [{"text": text, "number": -1} for text in (CONTROLS, MARKUP, *FORMULAS)]


@pytest.fixture
def printed(capsys, monkeypatch):
    def printed(rows, form, columns=None):
        if columns:
            monkeypatch.setattr("sys.stdout.isatty", lambda: True)
            monkeypatch.setattr("shutil.get_terminal_size", lambda: os.terminal_size((columns, 9)))
        print_rows(rows, Format(form))
        return capsys.readouterr().out

    return printed


@pytest.mark.parametrize("form", Format)
def test_no_text_controls_a_terminal(printed, form):
    out = printed([*HOSTILE, {"text": [CONTROLS], "number": {CONTROLS: 1}}], form, columns=200)
    assert MARKUP in out and not set(out) & set("\x1b\x07\x9b\u202e")


def test_a_table_has_one_line_a_row(printed):
    lines = printed(HOSTILE, "table").splitlines()
    assert len(lines) == 2 + len(HOSTILE) and lines[2].startswith(r"\x1b[2J")


def test_a_table_is_cut_to_a_terminal_but_not_in_a_pipe(printed):
    rows = [{"key": "蜜蜂", "text": "word " * 50 + "end", "n": 7}]
    assert "end" in printed(rows, "table")
    assert printed(rows, "table", columns=30).splitlines()[2] == "蜜蜂  word word word word …  7"


def test_json_keeps_every_character(printed):
    assert json.loads(printed(HOSTILE, "json")) == HOSTILE


def test_csv_keeps_text_and_defuses_formulas_but_not_numbers(printed):
    rows = list(csv.DictReader(io.StringIO(printed(HOSTILE, "csv"), newline="")))
    assert [row["text"] for row in rows] == [CONTROLS, MARKUP, *(f"'{one}" for one in FORMULAS)]
    assert {row["number"] for row in rows} == {"-1"}


def test_no_rows(printed):
    assert [printed([], form) for form in Format] == ["", "[]\n", ""]


def test_postgresqls_types_can_be_printed(command):
    query = r"""SELECT 1 AS a, 2.0 AS a, 1.5 AS half, 'NaN'::float8 AS nan, NULL AS nothing,
                '{-Infinity}'::numeric[] AS list, '2024-03-01'::date AS day,
                '\x00ff'::bytea AS raw"""
    assert json.loads(command("sql", query, "--format", "JSON").out) == [
        {"a": 1, "a_2": 2, "half": 1.5, "nan": "NaN", "nothing": None}
        | {"list": ["-Infinity"], "day": "2024-03-01", "raw": r"\x00ff"}
    ]
    for form in "table", "csv":
        assert command("sql", query, "--format", form).out.rstrip().endswith(r"\x00ff")
