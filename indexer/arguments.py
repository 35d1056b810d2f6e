"""Check what a caller passes, before anything is started or created."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from indexer.errors import UsageError
from indexer.languages import language_code
from indexer.request import STDIN
from indexer.store.database import Database

Location = str | os.PathLike[str]
Key = str | int
Name = str | None  # Of a collection. None is any.

MAX_INTEGER = 2**31 - 1  # PostgreSQL's.
_FIELDS = ("id", "title", "text", "aliases", "url", "date", "language")


class SourceArguments(TypedDict, total=False):
    """How to read sources. None keeps what the collection remembers; an empty value clears it."""

    include: Sequence[str] | None
    exclude: Sequence[str] | None
    drafts: bool | None
    follow_links: bool | None
    fields: Mapping[str, str] | None
    input_format: str | None
    sheet: str | None
    date_order: str | None
    query: str | None
    source_db: str | None
    changed_column: str | None


class RunArguments(SourceArguments, total=False):
    """With the settings. None keeps what the index remembers."""

    min_class: int | None
    min_count: int | None
    min_sim2: int | None
    ceiling: int | None
    boilerplate: int | None
    duplicates: bool | None
    neighbours: int | None
    min_link_score: float | None


def text(argument: str) -> str:
    """Refuse what PostgreSQL cannot take as text, such as a path in another encoding."""
    if "\0" in argument or argument.encode(errors="ignore").decode() != argument:
        raise UsageError(f"{argument[:200]!r} is not valid UTF-8 text")
    return argument


def strings(given: Key | Iterable[Key] | None) -> list[str]:
    """None, one or several keys or texts."""
    if given is None:
        return []
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [text(str(one)) for one in several]


def texts(given: str | Iterable[str]) -> tuple[str, ...]:
    """Without the empty ones."""
    return tuple(filter(None, strings(given)))


def path(given: Location) -> Path:
    """With `~` expanded. Unlike `Path.expanduser`, this leaves a name like `~draft.txt` alone."""
    if not os.fspath(given):
        raise UsageError("the name of a file or folder is empty")
    return Path(os.path.expanduser(given))  # noqa: PTH111


def count(name: str, number: int) -> int:
    if number < 1:
        raise UsageError(f"{name} must be 1 or more")
    return min(number, MAX_INTEGER)


def refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    if unknown := set(given) - set(known):
        raise UsageError(f"unknown option {min(unknown)!r}")


def language(name: str) -> str:
    try:
        return language_code(name)
    except ValueError as error:
        raise UsageError(str(error)) from None


def sources(given: Sequence[Location], options: Mapping[str, Any]) -> tuple[Path, ...]:
    """Absolute, but with links unresolved: one that is pointed elsewhere stays the source."""
    if given and options.get("query"):
        raise UsageError("give either sources or --query, not both")
    names = (STDIN if one == STDIN else os.path.abspath(path(one)) for one in given)  # noqa: PTH100
    return tuple(Path(text(name)) for name in names)


def source_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `sources.options.Options` that are given, as a collection remembers them."""
    options: dict[str, Any] = {}
    for name in SourceArguments.__annotations__:
        if (value := given.get(name)) is None:
            continue
        if name in ("include", "exclude"):
            value = texts(value)
        elif name == "fields":
            value = {ours.lower(): text(theirs) for ours, theirs in value.items()}
        elif not isinstance(value, bool):
            value = text(os.fspath(value)) or None
        options[name] = value
    for unknown in options.get("fields", {}).keys() - set(_FIELDS):
        raise UsageError(f"there is no field {unknown!r} to map; choose from {', '.join(_FIELDS)}")
    if options.get("date_order") not in (None, "dmy", "mdy"):
        raise UsageError("the date order must be dmy or mdy")
    if options.get("source_db"):
        database = Database(options["source_db"])
        if database.server:
            raise UsageError("the source database must be a postgresql:// URL")
        options["source_db"] = database.name  # Without its password.
    return options
