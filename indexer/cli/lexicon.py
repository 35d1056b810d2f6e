"""`indexer lexicon`."""

import logging
from typing import Annotated, Any

import typer
from typer import Argument, Option

from indexer.cli import options
from indexer.cli.options import STYLE, Db, Form, open_index
from indexer.cli.output import Format, print_rows

app = typer.Typer(help="List, look into or replace the lexicons.", **STYLE)

log = logging.getLogger("indexer")

Language = Annotated[str, Option(metavar="CODE", help="The lexicon's language.")]
BaseForms = Annotated[
    str | None, Option(metavar="FILE", help="Lines of a form and its base form. Default: stems.")
]
_NEXT = "the next run analyses the documents again"


@app.command("list")
def list_(form: Form = Format.TABLE, db: Db = None) -> None:
    """List the languages and their lexicons."""
    with open_index(db) as index:
        print_rows(index.lexicon_list(), form)


@app.command()
def lookup(
    word: Annotated[str, Argument(help="In any form and letter case.")],
    language: Annotated[str | None, Option(metavar="CODE", help="Default: all loaded.")] = None,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Print a word's term, frequency and other forms."""
    with open_index(db) as index:
        print_rows(index.lexicon_lookup(word, language), form)


@app.command("import")
def import_(
    file: Annotated[str, Argument(help="A Leipzig word list, or lines of a word and its count.")],
    language: Language,
    base_forms: BaseForms = None,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Replace a language's lexicon by a word list."""
    print_rows([open_index(db).lexicon_import(file, language, base_forms)], form)
    log.info(_NEXT)


@app.command()
@options.taking(options.OF_SOURCES)
def build(
    context: typer.Context,
    language: Language,
    sources: options.Sources = None,
    base_forms: BaseForms = None,
    *,
    form: Form = Format.TABLE,
    db: Db = None,
    **_: Any,
) -> None:
    """Replace a language's lexicon by the word counts of any sources."""
    arguments = options.passed_on(context, "sources")
    print_rows([open_index(db).lexicon_build(*sources or (), **arguments)], form)
    log.info(_NEXT)


@app.command()
def reset(language: Language, db: Db = None) -> None:
    """Go back to the built-in lexicon."""
    with open_index(db) as index:
        index.lexicon_reset(language)
    log.info(_NEXT)
