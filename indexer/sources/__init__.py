"""Files and folders as streams of documents."""

from collections.abc import Iterator
from pathlib import Path

from indexer.errors import SourceError
from indexer.sources import folder, jsonl
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Problem, Record


def check(source: Path, options: Options = Options()) -> None:  # noqa: B008
    """Raise SourceError unless the source is there and of a kind that can be read."""
    try:
        source.stat()
    except FileNotFoundError:
        raise SourceError(f"{source}: no such file or folder") from None
    except OSError as error:
        raise SourceError(f"{source}: {error.strerror}") from None
    if not source.is_dir() and not (source.is_file() and jsonl.stem(source)):
        raise SourceError(
            f"{source}: neither a folder of text files nor a JSON Lines file "
            "(.jsonl or .ndjson, also with .gz or .xz)"
        )


def default_name(source: Path) -> str:
    """What a source's collection is called unless the user says otherwise."""
    return jsonl.stem(source) or source.name or "root"


def digest(source: Path) -> str | None:
    """A hash of a record file's bytes. Other sources have none: they are always read."""
    return jsonl.digest(source) if source.is_file() and jsonl.stem(source) else None


def read(source: Path, options: Options, fingerprints: Fingerprints) -> Iterator[Record | Problem]:
    reader = folder.read if source.is_dir() else jsonl.read
    return reader(source, options, fingerprints)
