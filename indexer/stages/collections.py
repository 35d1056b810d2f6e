"""Which collections a run syncs, from which sources and with which options."""

import os
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from indexer import sources
from indexer.errors import UsageError
from indexer.request import DETECT, Request
from indexer.store.writer import Writer


@dataclass(frozen=True)
class Collection:
    id: int
    name: str
    sources: list[str]
    language: str | None = None
    append: bool = False
    digest: str | None = None  # Of the sources and options as they were last synced.


def stored(writer: Writer) -> list[Collection]:
    query = "SELECT id, name, sources, language, append, digest FROM collections ORDER BY name"
    return [Collection(*row) for row in writer.fetch(query)]


def save(writer: Writer, collection: Collection) -> None:
    writer.execute(
        """INSERT INTO collections AS old VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (id) DO UPDATE
           SET (sources, language, append, digest) =
               (excluded.sources, excluded.language, excluded.append, excluded.digest)
           WHERE old IS DISTINCT FROM excluded""",
        *astuple(collection),
    )


def named(known: list[Collection], name: str) -> Collection:
    for collection in known:
        if collection.name == name:
            return collection
    raise UsageError.no_collection(name, [collection.name for collection in known])


def to_sync(known: list[Collection], request: Request) -> list[Collection]:
    if request.sources:
        chosen = _for_sources(known, request)
    elif request.collection:
        chosen = [named(known, request.collection)]
    elif not (chosen := known):
        raise UsageError("the index has no collection yet; name a source: indexer run SOURCE")
    if request.language:
        language = None if request.language == DETECT else request.language
        chosen = [replace(collection, language=language) for collection in chosen]
    if request.append is not None:
        chosen = [replace(collection, append=request.append) for collection in chosen]
    return chosen


def _for_sources(known: list[Collection], request: Request) -> list[Collection]:
    by_name = {collection.name: collection for collection in known}

    def new(name: str, paths: list[str]) -> Collection:
        for path in paths:
            sources.check(Path(path))
        last_id = max((collection.id for collection in by_name.values()), default=0)
        return by_name.setdefault(name, Collection(last_id + 1, name, paths))

    paths = list(dict.fromkeys(map(str, request.sources)))
    if name := request.collection:
        return [replace(by_name[name], sources=paths) if name in by_name else new(name, paths)]

    chosen: dict[str, Collection] = {}
    for path in paths:
        real = os.path.realpath(path)
        owners = [one for one in known if real in map(os.path.realpath, one.sources)]
        name = sources.default_name(Path(path))
        if not owners and name in by_name:
            raise UsageError(
                f"{path}: the collection {name!r} comes from {', '.join(by_name[name].sources)}; "
                f"pass --collection {name} to change its source, or another name to add this one"
            )
        chosen |= {collection.name: collection for collection in owners or [new(name, [path])]}
    return list(chosen.values())
