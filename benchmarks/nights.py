"""Simulate nights that each change 1% of a corpus, and compare the result with a fresh build."""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import indexer
from benchmarks import product, report
from benchmarks.corpus import corpus_name, guess_language, load_corpus, unpack

SHARE = 0.01  # A third each is added, changed and removed.
SEED = 0
_APPENDED_CHARACTERS = 300

# A checksum of the rows by key. The sum does not depend on their order.
_CHECKSUMS = """
SELECT (SELECT sum(hashtextextended((key, term, relevance_class, productive)::text, 0))
        FROM indexer.postings JOIN indexer.documents ON id = document_id)::text AS postings,
       (SELECT sum(hashtextextended(
            (least(a.key, b.key), greatest(a.key, b.key), sim1, sim2, sim2_weighted)::text, 0))
        FROM indexer.edges JOIN indexer.documents a ON a.id = source_id
        JOIN indexer.documents b ON b.id = target_id)::text AS edges
"""


def versions(lines: list[str], nights: int) -> Iterator[str]:
    """The archive's text before the first night and after each."""
    chance = random.Random(SEED)
    step = max(1, round(len(lines) * SHARE / 3 / (1 + nights * SHARE / 3)))
    order = chance.sample(range(len(lines)), len(lines))
    waiting, present = order[: nights * step], set(order[nights * step :])
    for night in range(nights + 1):
        yield "".join(lines[number] for number in sorted(present))
        chosen = chance.sample(sorted(present), 2 * step)
        present = present - set(chosen[:step]) | set(waiting[night * step : (night + 1) * step])
        for number in chosen[step:]:
            record = json.loads(lines[number])
            record["text"] += " " + json.loads(lines[number - 1])["text"][:_APPENDED_CHARACTERS]
            lines[number] = json.dumps(record, ensure_ascii=False) + "\n"


def inspect(database: Path) -> tuple[dict[str, str], set[tuple[str, str]], int]:
    """The checksums, the top ten pairs and the size of an index."""
    with indexer.Index(database) as index:
        [checksums] = index.sql(_CHECKSUMS)
        lists = product.neighbours(index).items()
        [size] = index.sql("SELECT pg_database_size(current_database()) AS bytes")
    return checksums, {(key, other) for key, best in lists for other in best[:10]}, size["bytes"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.nights", description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--nights", type=int, default=30)
    arguments = parser.parse_args()
    path = arguments.corpus.absolute()
    language = guess_language(load_corpus(path))
    product.warm_up(path, language)

    with product.workspace(path) as (source, aged), product.workspace(path) as (_, fresh):
        source.touch()
        for database in aged, fresh:
            product.run(source, database, language)
        unpack(path, source)
        with source.open(encoding="utf-8", newline="\n") as file:
            lines = list(file)
        seconds = []
        for text in versions(lines, arguments.nights):
            source.write_text(text, "utf-8")
            seconds.append(product.run(source, aged, language).seconds)
        idle = product.run(source, aged, language).seconds
        whole = min(seconds[0], product.run(source, fresh, language).seconds)
        (sums, pairs, size), (fresh_sums, fresh_pairs, fresh_size) = inspect(aged), inspect(fresh)

    night = median(seconds[1:])
    rows = {
        "the whole run": f"{whole:.1f} s",
        "a 1% night, median": f"{night:.1f} s ({night / whole:.0%} of the whole run)",
        "a 1% night, slowest": f"{max(seconds[1:]):.1f} s",
        "a night with no change": f"{idle:.1f} s",
        **{f"{view} equal a fresh build's": str(sums[view] == fresh_sums[view]) for view in sums},
        "top ten shared with a fresh build": f"{len(pairs & fresh_pairs) / len(fresh_pairs):.1%}",
        "database size ÷ a fresh one's": f"{size / fresh_size:.2f} ({size / 1e6:.0f} MB)",
    }
    print(f"| {corpus_name(path)}, {arguments.nights} nights | |\n| --- | ---: |")
    print("".join(f"| {name} | {value} |\n" for name, value in rows.items()))
    print(report.environment())


if __name__ == "__main__":
    main()
