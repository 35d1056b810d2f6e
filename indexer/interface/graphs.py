"""Maps and statistics from Python."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from indexer.arguments import Key, Location, path, text
from indexer.errors import UsageError
from indexer.hypertext.neighbourhoods import MAX_DOCUMENTS, NEAREST
from indexer.session import Session
lazy from indexer.publishing import maps
lazy from indexer.publishing.statistics import load_statistics

_RANGES = {
    "depth": (1, 10),
    "k": (1, MAX_DOCUMENTS - 1),
    "min_sim2": (0, 10**6),
    "width": (392, 10**4),
}


class Graphs(Session):
    def map(
        self,
        key: Key | None = None,
        collection: str | None = None,
        *,
        depth: int | None = None,
        k: int | None = None,
        min_sim2: int | None = None,
        width: int | None = None,
        href: str | None = None,
        format: str | None = None,
        output: Location | TextIO | None = None,
    ) -> str | None:
        """The documents around one as `svg` or `graphml`, or without a key all as `graphml`.

        The result is streamed to `output`, a file's name or an open file, or else returned.
        """
        target = path(output) if isinstance(output, str | os.PathLike) else output
        is_graphml = _is_graphml(format, target)
        for name, value in zip(_RANGES, (depth, k, min_sim2, width), strict=True):
            low, high = _RANGES[name]
            if value is not None and not (isinstance(value, int) and low <= value <= high):
                raise UsageError(f"{name} must be a whole number from {low} to {high}, not {value}")
        if key is None and (not is_graphml or depth or k or collection):
            raise UsageError("name a KEY; the whole graph takes only --format graphml, --min-sim2")
        if is_graphml and (width or href):
            raise UsageError("--width and --href are for SVG, not GraphML")

        with self._snapshot() as connection:
            scope = None
            if key is not None:
                found = self._only_document(key, collection)
                start = found["id"], found["duplicate_of"] or found["id"]
                scope = maps.Scope(*start, depth or 1, k or NEAREST, min_sim2 or 0)
            if scope and not is_graphml:
                return _write([maps.svg(connection, scope, width, href and text(href))], target)
            return _write(maps.graph_lines(connection, scope, min_sim2 or 0), target)

    def stats(self) -> dict[str, Any]:
        """The paper's statistics: a `summary` and five tables. See docs/statistics.md."""
        with self._snapshot() as connection:
            return asdict(load_statistics(connection))


def _is_graphml(form: str | None, output: Path | TextIO | None) -> bool:
    if form is None:
        form = output.suffix[1:] if isinstance(output, Path) and output.suffix else "svg"
    if form.lower() not in ("svg", "graphml"):
        raise UsageError(f"a map's format is svg or graphml, not {form[:60]!r}")
    return form.lower() == "graphml"


def _write(parts: Iterable[str], output: Path | TextIO | None) -> str | None:
    if output is None:
        return "".join(parts)
    if not isinstance(output, Path):
        output.writelines(parts)
        return None
    try:
        with output.open("w", encoding="utf-8") as file:
            file.writelines(parts)
    except OSError as error:
        raise UsageError(f"{output}: cannot be written: {error.strerror}") from None
    return None
