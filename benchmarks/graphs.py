"""What maps and statistics cost, and how many of a site's maps a night of 1% changes."""

import argparse
import re
import time
from pathlib import Path

import indexer
from benchmarks import nights, product, report
from benchmarks.corpus import corpus_name, guess_language, load_corpus, unpack
from benchmarks.process import run_module
from indexer.hypertext.maps import inline_maps
from indexer.publishing.graph import load_graph
from indexer.store.database import Database

REPEATS = 3
_HREF = re.compile('href="[^"]*"')
_TITLES = "SELECT id, coalesce(nullif(title, ''), left(body, 80)) FROM indexer.documents"
_LINKED = """SELECT key FROM indexer.documents JOIN indexer.neighbours ON document_id = id
             ORDER BY id LIMIT 1"""


def site_maps(database: Path) -> tuple[dict[int, str], float, float]:
    """Each document's map, the seconds for loading the graph, and the CPU seconds a map."""
    with Database(database).connect() as connection:
        titles = dict(connection.execute(_TITLES).fetchall())
        started = time.perf_counter()
        graph = load_graph(connection)
    loading, started = time.perf_counter() - started, time.process_time()
    drawn = inline_maps(graph, list(titles), titles.__getitem__, _address)
    maps = dict(zip(titles, drawn, strict=True))
    return maps, loading, (time.process_time() - started) / len(maps)


def _address(document: int) -> str:
    return f"../../d/00/a-document-{document}.html"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.graphs", description=__doc__)
    parser.add_argument("corpus", type=Path)
    path = parser.parse_args().corpus.absolute()
    language = guess_language(load_corpus(path))

    with product.workspace(path) as (source, database), indexer.Index(database) as index:
        unpack(path, source)
        with source.open(encoding="utf-8", newline="\n") as file:
            lines = list(file)
        drawn = []
        for text in nights.versions(lines, 1):
            source.write_text(text, "utf-8")
            index.run(source, language=language, until="neighbours")
            drawn.append(site_maps(database))
        (before, loading, each), (after, _, _) = drawn
        kept = before.keys() & after.keys()
        size = sum(len(svg.encode()) for svg in before.values()) / len(before)
        changed = [one for one in kept if before[one] != after[one]]
        others = sum(
            {*_HREF.findall(before[one])} != {*_HREF.findall(after[one])} for one in changed
        )
        rows = {
            "loading the graph": f"{loading:.2f} s",
            "a site's map": f"{1000 * each:.2f} ms, {size / 1000:.1f} kB",
            "maps that a 1% night changes": f"{len(changed) / len(kept):.0%}",
            "maps that it gives other documents": f"{others / len(kept):.0%}",
        }
        key, out = index.sql(_LINKED)[0]["key"], source.with_name("out")
        commands = {
            "stats": ["stats"],
            "map KEY": ["map", key, "-o", out],
            "map KEY --depth 3": ["map", key, "--depth", "3", "-o", out],
            "map --format graphml": ["map", "--format", "graphml", "-o", out],
        }
        for name, command in commands.items():
            costs = [run_module("indexer", *command, "--db", database) for _ in range(REPEATS)]
            best = min(costs, key=lambda cost: cost.seconds)
            rows[f"`{name}`"] = f"{best.seconds:.2f} s, {best.peak_bytes / 1e6:.0f} MB"

    print(f"| {corpus_name(path)} | |\n| --- | ---: |")
    print("".join(f"| {name} | {value} |\n" for name, value in rows.items()))
    print(report.environment())


if __name__ == "__main__":
    main()
