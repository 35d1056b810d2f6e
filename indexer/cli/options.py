"""Options that several commands share."""

import logging
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import indexer
from indexer.cli.output import Format
from indexer.cli.progress import show_log
from indexer.errors import UsageError

if TYPE_CHECKING:
    from indexer.index import Index

STYLE: dict[str, Any] = {
    "no_args_is_help": True,
    "add_completion": False,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,  # They would print local variables, a password among them.
    "context_settings": {"help_option_names": ["-h", "--help"]},
}

Db = Annotated[
    str | None,
    Option(
        "--db",
        metavar="URL|FOLDER",
        help="A postgresql:// URL, or the folder of a private server. "
        "Default: $INDEXER_DB, or .indexer.",
    ),
]
Form = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the result.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only warnings and errors.")]
InCollection = Annotated[str | None, Option(metavar="NAME", help="Look in this collection only.")]


Sources = Annotated[
    list[str] | None,
    Argument(metavar="SOURCE", help="Folders, document or record files, or - for stdin."),
]
Include = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Read only these files. Repeatable.")
]
Exclude = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Skip these files. Repeatable.")
]
Drafts = Annotated[bool | None, Option(help="Read drafts and noindex pages too.")]
FollowLinks = Annotated[bool | None, Option(help="Follow symbolic links out of the folder.")]
Fields = Annotated[
    list[str] | None,
    Option("--field", metavar="OURS=THEIRS", help="Map a field, as in text=Inhalt. Repeatable."),
]
InputFormat = Annotated[
    str | None, Option(metavar="FORMAT", help="jsonl, json, csv, tsv or xlsx, where no name tells.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")]
DateOrder = Annotated[str | None, Option(metavar="dmy|mdy", help="How to read 01/02/2024.")]
Query = Annotated[str | None, Option(metavar="SQL", help="Take the documents from a query.")]
SourceDb = Annotated[
    str | None, Option(metavar="URL", help="The query's database. Default: the index's.")
]


def passed_on(context: typer.Context, own: set[str]) -> dict[str, Any]:
    """The options that were given, less the command's own, as keyword arguments of its method."""
    given = context.params.items()
    return {name: value for name, value in given if name not in own and value not in (None, (), [])}


def mapped(fields: list[str] | None) -> dict[str, str] | None:
    if not fields:
        return None
    if malformed := [field for field in fields if field and "=" not in field]:
        raise UsageError(f"--field takes OURS=THEIRS, as in text=Inhalt, not {malformed[0]!r}")
    return dict(field.split("=", 1) for field in fields if field)


def open_index(db: str | None) -> "Index":
    if not logging.getLogger("indexer").handlers:
        show_log()
    return indexer.Index(db)
