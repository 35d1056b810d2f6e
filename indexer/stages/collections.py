"""Which collections a run syncs, from which sources and with which options."""

import logging
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import msgspec
from psycopg.types.json import Jsonb

from indexer import sources
from indexer.errors import UsageError
from indexer.request import DETECT, STDIN, Request
from indexer.sources.options import Options
from indexer.store.writer import Writer

log = logging.getLogger("indexer")


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    sources: list[str]  # Empty where `options` holds a query.
    language: str | None = None
    main_language: str | None = None  # What detection leans on. The first run finds it.
    append: bool = False
    digest: str | None = None  # Of the sources and options as they were last synced.
    drafts: list[int] = field(default_factory=list)  # Fingerprints of the files left out as such.
    options: Options = field(default_factory=Options)


def stored(writer: Writer) -> list[Collection]:
    rows = writer.fetch("SELECT to_jsonb(c) FROM collections c ORDER BY name")
    return [msgspec.convert(row, Collection) for (row,) in rows]


def save(writer: Writer, collection: Collection) -> None:
    row = asdict(collection)
    row["options"] = {name: value for name, value in row["options"].items() if value}
    wanted = "jsonb_populate_record(NULL::collections, %s)"
    writer.delete("collections", f"id = %s AND collections <> {wanted}", collection.id, Jsonb(row))
    writer.execute(
        f"INSERT INTO collections SELECT * FROM {wanted} ON CONFLICT DO NOTHING", Jsonb(row)
    )


def named(known: list[Collection], name: str) -> Collection:
    for collection in known:
        if collection.name == name:
            return collection
    raise UsageError.no_collection(name, [collection.name for collection in known])


def to_sync(known: list[Collection], request: Request) -> list[Collection]:
    if not request.syncs:
        return []
    if request.sources or request.options.get("query"):
        chosen = _for_sources(known, request)
    elif not known:
        raise UsageError("the index has no collection yet; name a source: indexer run SOURCE")
    else:
        chosen = [named(known, request.collection)] if request.collection else known
        if len(chosen) > 1 and (request.options or request.language or request.append is not None):
            names = ", ".join(collection.name for collection in chosen)
            raise UsageError(f"say with --collection which one these options are for: {names}")
        for piped in (collection for collection in chosen if STDIN in collection.sources):
            log.info("the collection %s was read from stdin and stays as it is", piped.name)
        chosen = [collection for collection in chosen if STDIN not in collection.sources]
    return [_with_options(collection, request) for collection in chosen]


def _with_options(collection: Collection, request: Request) -> Collection:
    options = collection.options
    if request.sources:
        options = replace(options, query=None, source_db=None, changed_column=None)
    options = replace(options, **request.options)
    if not options.query and (options.source_db or options.changed_column):
        raise UsageError(f"{collection.name}: --source-db and --changed-column go with --query")
    language = request.language or collection.language
    finds_anew = request.rebuild and request.language == DETECT
    return replace(
        collection,
        main_language=None if finds_anew else collection.main_language,
        options=options,
        language=None if language == DETECT else language,
        append=collection.append if request.append is None else request.append,
    )


def _for_sources(known: list[Collection], request: Request) -> list[Collection]:
    by_name = {collection.name: collection for collection in known}

    def new(name: str, paths: list[str]) -> Collection:
        for path in paths:
            sources.check(Path(path), Options(**request.options))
        last_id = max((collection.id for collection in by_name.values()), default=0)
        return by_name.setdefault(name, Collection(last_id + 1, name, paths))

    paths = list(dict.fromkeys(map(str, request.sources)))
    if name := request.collection:
        if name not in by_name:
            return [new(name, paths)]
        for path in paths:  # A mistyped source must not count as one that is gone.
            if path not in by_name[name].sources:
                sources.check(Path(path), replace(by_name[name].options, **request.options))
        return [replace(by_name[name], sources=paths)]

    chosen: dict[str, Collection] = {}
    for path in paths:
        real = os.path.realpath(path)
        name = sources.default_name(Path(path))
        owners = [one for one in known if real in map(os.path.realpath, one.sources)]
        if path == STDIN:  # What is piped in today need not be what was piped in before.
            owners = [one for one in owners if one.name == name]
        if not owners and name in by_name:
            sources.check(Path(path), replace(by_name[name].options, **request.options))
            origin = ", ".join(by_name[name].sources) or "a query"
            raise UsageError(
                f"{path}: the collection {name!r} comes from {origin}; "
                f"pass --collection {name} to change its source, or another name to add this one"
            )
        chosen |= {collection.name: collection for collection in owners or [new(name, [path])]}
    return list(chosen.values())
