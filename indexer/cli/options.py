"""Options that several commands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer import Argument, Option

from indexer.cli.output import Format
from indexer.cli.progress import show_log
from indexer.errors import UsageError
lazy from indexer.index import Index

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
Threads = Annotated[int | None, Option(metavar="N", help="Default: one per core.")]
Places = Annotated[int, Option("-k", metavar="N", help="How many to print.")]

KEY = "A record's id, or a file's path below its source folder."
Key = Annotated[str, Argument(help=KEY)]
Keys = Annotated[list[str], Argument(metavar="KEY...", help="Documents of the archive.")]
AnyKeys = Annotated[list[str] | None, Argument(metavar="KEY", help="Documents of the archive.")]
KeyCollection = Annotated[str | None, Option(metavar="NAME", help="Where the keys are.")]
Texts = Annotated[
    list[str] | None, Option("--text", metavar="TEXT", help="A text as an example. Repeatable.")
]
Sources = Annotated[
    list[str] | None,
    Argument(metavar="SOURCE", help="Folders, document or record files, or - for stdin."),
]
FollowLinks = Annotated[bool | None, Option(help="Follow symbolic links out of the folder.")]
Fields = Annotated[
    list[str] | None,
    Option("--field", metavar="OURS=THEIRS", help="Map a field, as in text=Inhalt. Repeatable."),
]


def optional(metavar: str, meaning: str, kind: Any = str) -> Any:
    return Annotated[kind | None, Option(metavar=metavar, help=meaning)]


OF_PAIR = {
    "collection": KeyCollection,
    "other_collection": optional("NAME", "Where the second key is, if elsewhere."),
}
OF_SOURCES = {
    "include": optional("PATTERN", "Read only these files. Repeatable.", list[str]),
    "exclude": optional("PATTERN", "Skip these files. Repeatable.", list[str]),
    "drafts": Annotated[bool | None, Option(help="Read drafts and noindex pages too.")],
    "follow_links": FollowLinks,
    "fields": Fields,
    "input_format": optional("FORMAT", "jsonl, json, csv, tsv or xlsx, where no name tells."),
    "sheet": optional("NAME", "The sheet of a workbook."),
    "date_order": optional("dmy|mdy", "How to read 01/02/2024."),
    "query": optional("SQL", "Take the documents from a query."),
    "source_db": optional("URL", "The query's database. Default: the index's."),
}


def taking(shared: dict[str, Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command these options too, at the `*` of its signature. Its `**` receives them."""

    def extended(command: Callable[..., None]) -> Callable[..., None]:
        *own, _ = inspect.signature(command).parameters.values()
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for name, kind in shared.items()
        ]
        parameters = sorted(added + own, key=lambda one: one.kind)
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return command

    return extended


def passed_on(context: typer.Context, *own: str) -> dict[str, Any]:
    """The options that were given, less the command's own, as keyword arguments of its method."""
    own += "form", "quiet", "db"
    given = {n: v for n, v in context.params.items() if n not in own and v not in (None, (), [])}
    if fields := given.get("fields"):
        if malformed := [field for field in fields if field and "=" not in field]:
            raise UsageError(f"--field takes OURS=THEIRS, as in text=Inhalt, not {malformed[0]!r}")
        given["fields"] = dict(field.split("=", 1) for field in fields if field)
    return given


def open_index(db: str | None, quiet: bool = False) -> Index:
    show_log(quiet)
    return Index(db)
