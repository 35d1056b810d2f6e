"""The manual's pages on commands and languages say what the program does."""

import re

import pytest
import typer

from indexer import Index
from indexer.cli.commands import app
from indexer.languages import LANGUAGES
from indexer.text.lexicon import list_path
from tests.samples import ROOT

PAGE = (ROOT / "docs" / "commands.md").read_text("utf-8")
# The other pages describe their commands in a section of that name.
for path in sorted((ROOT / "docs").glob("*.md")):
    PAGE += "".join(re.findall(r"(?ms)^## Commands$.*?(?=^## |\Z)", path.read_text("utf-8")))
OPTION = r"(?<![\w-])--?[a-z][a-z\d-]*"


def commands(group, prefix=""):
    """Each command's options, by its name."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, [one for one in command.params if one.param_type_name == "option"]


COMMANDS = dict(commands(typer.main.get_command(app)))


def test_each_command_has_a_synopsis_with_exactly_its_options():
    synopses = re.findall(r"^    indexer ([a-z ]+) (.*(?:\n {8}.*)*)", PAGE, re.MULTILINE)
    assert {name: set(re.findall(OPTION, rest)) for name, rest in synopses} == {
        name: {option.opts[0] for option in options} for name, options in COMMANDS.items()
    }


def test_exactly_the_options_that_exist_are_explained():
    explained = set(re.findall(f"`({OPTION})", PAGE)) - {"--help"}
    options = [option for options in COMMANDS.values() for option in options]
    assert explained == {name for one in options for name in one.opts + one.secondary_opts}


def test_each_command_is_a_method():
    assert [name for name in COMMANDS if not hasattr(Index, name.replace(" ", "_"))] == []


@pytest.mark.german
def test_the_python_example_runs(url, monkeypatch, capsys):
    monkeypatch.setenv("INDEXER_DB", url)
    monkeypatch.chdir(ROOT)
    exec(re.search("```python(.*?)```", PAGE, re.DOTALL)[1], {})
    assert "de/magma.txt" in capsys.readouterr().out


def test_the_table_of_languages_is_complete():
    page = (ROOT / "docs" / "languages.md").read_text("utf-8")
    rows = re.findall(r"^\| (large|small),(.*)", page, re.MULTILINE)
    assert {code: size for size, row in rows for code in re.findall(r"`(\w+)`", row)} == {
        code: "large" if list_path(code, "large").exists() else "small" for code in LANGUAGES
    }
