"""What the index holds on the files of an archive. It reads public views only."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from indexer.errors import UsageError
from indexer.publishing.splicing.addresses import File
from indexer.publishing.splicing.page import Link
from indexer.sources.walk import key_of
from indexer.store.database import Connection

_BATCH = 2048


class Place(NamedTuple):
    """Where the keys of a collection begin."""

    collection: str
    prefix: str  # Below the archive; empty, or with a closing slash
    home: str  # Where the archive lay when it was indexed


class Linked(NamedTuple):
    file: File
    language: str
    digest: bytes
    links: list[Link]
    related: list[tuple[File, float]]  # Best first


def locate(
    connection: Connection, archive: Path, paths: Sequence[str], collection: str | None
) -> tuple[dict[int, File], str]:
    """The documents that are among `paths`, by id, and where the archive was indexed.

    They come from the collections whose sources lie in the archive. If none does it may have moved,
    and a collection counts if most of its keys are there.
    """
    # Of two names that differ only in how an accent is encoded, the key stands for the plain one.
    by_key = {key_of(path): path for path in paths} | {path: path for path in paths}
    sources = connection.execute(
        """SELECT name, unnest(sources), documents::float / greatest(cardinality(sources), 1)
           FROM indexer.collections WHERE name = coalesce(%s, name) ORDER BY name""",
        [collection],
    ).fetchall()
    places = []
    for name, source, _ in sources:
        folder = Path(os.path.realpath(source if Path(source).is_dir() else Path(source).parent))
        if Path(source).exists() and folder.is_relative_to(archive):
            places.append(Place(name, _prefix(folder.relative_to(archive).parts), str(archive)))
    files = {id_: file for place in places for id_, file in _files(connection, place, by_key)}
    if files:
        return files, str(archive)

    folders = {key[: key.rfind("/") + 1] for key in by_key}
    found: dict[str, Place] = {}
    for name, source, size in sources:
        parts = Path(source).parts
        for cut in range(len(parts), 0, -1):
            place = Place(name, _prefix(parts[cut:]), str(Path(*parts[:cut])))
            if not any(folder.startswith(place.prefix) for folder in folders):
                continue
            there = dict(_files(connection, place, by_key))
            if len(there) > (0 if collection else size / 2):
                if (other := found.setdefault(place.prefix, place).collection) != name:
                    raise UsageError(
                        f"{archive}: was not indexed at this place, and fits both {other!r} and "
                        f"{name!r}; say which it is with --collection"
                    )
                files |= there
                break
    if not found:
        for _, source, _ in sources:
            if archive.is_relative_to(os.path.realpath(source)) and not archive.samefile(source):
                raise UsageError(f"{archive}: is part of what was indexed; link all of {source}")
        where = f"the collection {collection!r}" if collection else "the index"
        raise UsageError(f"{archive}: its files are not in {where}; first do: indexer run FOLDER")
    return files, next(iter(found.values())).home


def with_links(connection: Connection, files: dict[int, File]) -> Iterator[Linked]:
    """Each file once, in order of path, with its links to the others."""
    ids = list(
        {
            files[id_].path: id_ for id_ in sorted(files, key=lambda id_: (files[id_].path, -id_))
        }.values()
    )
    for start in range(0, len(ids), _BATCH):
        batch = [ids[start : start + _BATCH]]
        query = """SELECT id, language, sha256(convert_to(body, 'UTF8')) FROM indexer.documents
                   WHERE id = ANY (%s::integer[])"""
        documents = {id_: rest for id_, *rest in connection.execute(query, batch, prepare=False)}
        query = """SELECT source_id, target_id, start_offset, anchor, score FROM indexer.links
                   WHERE source_id = ANY (%s::integer[])"""
        rows: dict[int, list[Any]] = defaultdict(list)
        for source, target, *rest in connection.execute(query, batch, prepare=False):
            if target in files and files[target].path != files[source].path:
                rows[source].append((files[target], *rest))
        for id_ in batch[0]:
            links = [Link(at, anchor, file) for file, at, anchor, _ in rows[id_] if anchor]
            related = [(file, score) for file, _, anchor, score in rows[id_] if not anchor]
            related.sort(key=lambda entry: (-entry[1], entry[0].path))
            language, digest = documents[id_]
            yield Linked(files[id_], language, digest, sorted(links), related)


def _prefix(parts: Sequence[str]) -> str:
    return "".join(f"{key_of(part)}/" for part in parts)


def _files(
    connection: Connection, place: Place, by_key: dict[str, str]
) -> Iterator[tuple[int, File]]:
    query = "SELECT id, key, title, url FROM indexer.documents WHERE collection = %s"
    for id_, key, title, url in connection.execute(query, [place.collection]):
        if path := by_key.get(place.prefix + key):
            yield id_, File(path, title or key, url)
