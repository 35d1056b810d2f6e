"""Time each kind of query: alone, and with eight clients during a nightly run."""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import psycopg

import indexer
from benchmarks import nights, product, report
from benchmarks.corpus import corpus_name, guess_language, load_corpus, unpack
from benchmarks.process import run_module

SEED = 0
CLIENTS = 8
PAUSE = 0.05  # Seconds between a client's queries, so that the night gets some of the cores.
SAMPLE = 1_000
SECONDS_A_KIND = 1.5
WORDS = 300
PROCESSES = 5

_DOCUMENTS = "SELECT * FROM indexer.similar_documents(%(key)s, "
KINDS = {
    "`similar_documents`": _DOCUMENTS + "10)",
    "… k = 30": _DOCUMENTS + "30)",
    "… the later half of the dates": _DOCUMENTS + "published_from => %(middle)s)",
    "… the latest 5% of the dates": _DOCUMENTS + "published_from => %(late)s)",
    "… 1% of the ids": _DOCUMENTS + "ids => %(ids)s::integer[])",
    "… preferring recent documents": _DOCUMENTS + "half_life => 365)",
    "… by sim2": _DOCUMENTS + "measure => 'sim2')",
    "… by Jaccard": _DOCUMENTS + "measure => 'jaccard')",
    "… by tf-idf": _DOCUMENTS + "measure => 'tfidf')",
    f"`similar_to_text`, {WORDS} words": "SELECT * FROM indexer.similar_to_text(%(text)s, 10)",
    "`similar_to_examples`, two": (
        "SELECT * FROM indexer.similar_to_examples(ARRAY[%(key)s, %(other)s])"
    ),
    "`explain`": "SELECT * FROM indexer.explain(%(key)s, %(other)s)",
    "`compare`": "SELECT * FROM indexer.compare(%(key)s, %(other)s)",
    "the view `neighbours`, by key": (
        """SELECT other.key FROM indexer.documents d JOIN indexer.neighbours ON document_id = d.id
           JOIN indexer.documents other ON other.id = neighbour_id WHERE d.key = %(key)s"""
    ),
}

Values = dict[str, Any]
Times = dict[str, list[float]]


def sample(index: indexer.Index) -> list[Values]:
    """The queries' arguments: documents with a neighbour, and the start of long texts."""
    [shared] = index.sql(
        """SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY published) AS middle,
                  percentile_disc(0.95) WITHIN GROUP (ORDER BY published) AS late,
                  (array_agg(id) FILTER (WHERE id % 100 = 1))::text AS ids FROM indexer.documents"""
    )
    pairs = index.sql(
        """SELECT d.key, other.key AS other
           FROM (SELECT id, key FROM indexer.documents ORDER BY md5(key) LIMIT %s) d
           JOIN indexer.neighbours ON document_id = d.id AND rank = 1
           JOIN indexer.documents other ON other.id = neighbour_id ORDER BY md5(d.key)""",
        [SAMPLE],
    )
    bodies = index.sql(
        """SELECT body FROM indexer.documents
           ORDER BY octet_length(body) < %s, md5(key) LIMIT %s""",
        [WORDS * 10, SAMPLE],
    )
    texts = cycle(" ".join(row["body"].split()[:WORDS]) for row in bodies)
    return [pair | shared | {"text": text} for pair, text in zip(pairs, texts, strict=False)]


def client(
    url: str, work: Iterator[tuple[str, Values]], goes_on: Callable[[], bool], pause: float = 0
) -> Times:
    """The seconds of each query, but for the first of its kind, which makes the plans."""
    times = defaultdict(list)
    with psycopg.connect(url, autocommit=True) as connection:
        for kind, values in work:
            if not goes_on():
                break
            started = time.perf_counter()
            connection.execute(KINDS[kind], values).fetchall()
            times[kind].append(time.perf_counter() - started)
            time.sleep(pause)
    return {kind: seconds[1:] for kind, seconds in times.items()}


def alone(url: str, kind: str, arguments: list[Values]) -> list[float]:
    end = time.perf_counter() + SECONDS_A_KIND
    return client(url, ((kind, one) for one in arguments), lambda: time.perf_counter() < end)[kind]


def during(
    night: Callable[[], float], url: str, kinds: list[str], arguments: list[Values]
) -> tuple[Times, float]:
    """The queries' seconds, and the night's."""

    def mixed(number: int) -> Iterator[tuple[str, Values]]:
        chance = random.Random(SEED + number)
        return (
            (kind, chance.choice(arguments)) for kind in cycle(chance.sample(kinds, len(kinds)))
        )

    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        run = pool.submit(night)
        clients = list(
            pool.map(lambda n: client(url, mixed(n), lambda: not run.done(), PAUSE), range(CLIENTS))
        )
    return {kind: [s for one in clients for s in one.get(kind, [])] for kind in kinds}, run.result()


def cells(seconds: list[float]) -> str:
    if len(seconds) < 2:
        return f"{len(seconds)} | |"
    p95 = quantiles(seconds, n=20, method="inclusive")[-1]
    return f"{len(seconds):,} | {median(seconds) * 1e3:.1f} | {p95 * 1e3:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.queries", description=__doc__)
    parser.add_argument("corpus", type=Path)
    path = parser.parse_args().corpus.absolute()
    language = guess_language(load_corpus(path))

    with product.workspace(path) as (source, database):
        unpack(path, source)
        with source.open(encoding="utf-8", newline="\n") as file:
            days = nights.versions(list(file), 1)
        source.write_text(next(days), "utf-8")
        product.run(source, database, language)
        with indexer.Index(database) as index:
            url, arguments = index.db_url(), sample(index)
        kinds = [kind for kind in KINDS if "dates" not in kind or arguments[0]["middle"]]
        quiet = {kind: alone(url, kind, arguments) for kind in kinds}
        commands = {
            "indexer similar KEY": ["similar", "--db", str(database), "--", arguments[0]["key"]],
            "indexer --help": ["--help"],
        }
        processes = {
            name: median(run_module("indexer", *command).seconds for _ in range(PROCESSES))
            for name, command in commands.items()
        }
        source.write_text(next(days), "utf-8")
        busy, night = during(
            lambda: product.run(source, database, language).seconds, url, kinds, arguments
        )

    print(f"| {corpus_name(path)}, ms | alone: queries | p50 | p95 | busy: queries | p50 | p95 |")
    print("| --- |" + " ---: |" * 6)
    for kind in kinds:
        print(f"| {kind} | {cells(quiet[kind])} | {cells(busy[kind])} |")
    print(
        f"\nBusy: {CLIENTS} clients take turns through these queries, pausing {PAUSE * 1e3:.0f} ms "
        f"after each, during a night that changes 1% and took {night:.1f} s.\n"
    )
    print("| whole process | median, s |\n| --- | ---: |")
    print("".join(f"| `{name}` | {seconds:.2f} |\n" for name, seconds in processes.items()))
    print(report.environment())


if __name__ == "__main__":
    main()
