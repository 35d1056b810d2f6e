"""Our side: the whole `indexer run` process, from a plain file to a committed database."""

import compileall
import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles

import indexer
from benchmarks.corpus import corpus_name, unpack
from benchmarks.process import Cost, ProcessError, Result, run_module
from benchmarks.quality import Neighbours

WARM_UP_DOCUMENTS = 200
LOOK_UPS = 1_000
SEED = 0

_NEIGHBOURS = """
SELECT document.key, neighbour.key AS neighbour
FROM indexer.neighbours
JOIN indexer.documents AS document ON document.id = document_id
JOIN indexer.documents AS neighbour ON neighbour.id = neighbour_id
ORDER BY document_id, rank
"""

_COUNTS = """
SELECT
    (SELECT count(*) FROM indexer.documents) AS documents,
    (SELECT count(*) FROM (
        SELECT FROM indexer.postings GROUP BY document_id HAVING count(*) BETWEEN 10 AND 100
    ) AS described) AS well_described,
    (SELECT count(*) FROM indexer.edges) AS edges,
    (SELECT coalesce(avg(sim2), 0)::float FROM indexer.edges) AS mean_sim2,
    (SELECT count(*) FROM (
        SELECT source_id FROM indexer.edges UNION SELECT target_id FROM indexer.edges
    ) AS ends) AS with_edge,
    (SELECT count(DISTINCT document_id) FROM indexer.neighbours) AS with_neighbour,
    pg_database_size(current_database()) AS database_bytes
"""


@dataclass(frozen=True)
class Statistics:
    """What an index looks like after a run. A share is a fraction of all documents."""

    share_well_described: float  # With 10 to 100 descriptors.
    edges_per_document: float  # An edge counts once, not for each of its ends.
    mean_sim2: float
    share_without_edge: float
    share_without_neighbour: float
    database_bytes: int  # The lexicon included.
    look_up_p50: float  # Seconds for `similar_documents`, as a Python client sees them.
    look_up_p95: float
    stage_seconds: dict[str, float]


@dataclass(frozen=True)
class IndexResult(Result):
    statistics: Statistics


def warm_up(corpus_path: Path, language: str) -> None:
    """Fill Python's and Numba's caches, as an installation and a first run do."""
    compileall.compile_dir(Path(indexer.__file__).parent, quiet=1)
    with workspace(corpus_path) as (source, database):
        unpack(corpus_path, source, WARM_UP_DOCUMENTS)
        run(source, database, language)


def measure(corpus_path: Path, language: str, until: str | None = None) -> IndexResult:
    """Run once, into a running server that holds only the lexicon.

    The peak memory is that of the `indexer` process, without PostgreSQL's.
    """
    with workspace(corpus_path) as (source, database):
        source.touch()
        run(source, database, language)
        unpack(corpus_path, source)
        with indexer.Index(database) as index:
            index.sql("CHECKPOINT")
        cost = run(source, database, language, until)
        with indexer.Index(database) as index:
            return IndexResult(cost, neighbours(index), _statistics(index))


@contextmanager
def workspace(corpus_path: Path) -> Iterator[tuple[Path, Path]]:
    """Paths for a source file and a private server, which is stopped afterwards."""
    with tempfile.TemporaryDirectory() as texts, tempfile.TemporaryDirectory() as server:
        # Under root the server runs as another user. If that user could not pass through this
        # folder, the data would be kept elsewhere and outlive it.
        Path(server).chmod(0o711)
        database = Path(server, "index")
        try:
            yield Path(texts, f"{corpus_name(corpus_path)}.jsonl"), database
        except BaseException:
            with suppress(ProcessError):  # The first failure is the one to report.
                _stop(database)
            raise
        _stop(database)


def run(source: Path, database: Path, language: str, until: str | None = None) -> Cost:
    options = ["--language", language, *(["--until", until] if until else [])]
    return run_module("indexer", "run", source, "--db", database, *options)


def _stop(database: Path) -> None:
    run_module("indexer", "db", "stop", "--db", database)


def neighbours(index: indexer.Index) -> Neighbours:
    lists = defaultdict(list)
    for row in index.sql(_NEIGHBOURS):
        lists[row["key"]].append(row["neighbour"])
    return dict(lists)


def _statistics(index: indexer.Index) -> Statistics:
    [counts] = index.sql(_COUNTS)
    [run] = index.sql("SELECT seconds FROM indexer.runs ORDER BY id DESC LIMIT 1")
    percentiles = quantiles(_look_up_seconds(index), n=100)
    documents = counts["documents"]
    return Statistics(
        share_well_described=counts["well_described"] / documents,
        edges_per_document=counts["edges"] / documents,
        mean_sim2=counts["mean_sim2"],
        share_without_edge=1 - counts["with_edge"] / documents,
        share_without_neighbour=1 - counts["with_neighbour"] / documents,
        database_bytes=counts["database_bytes"],
        look_up_p50=percentiles[49],
        look_up_p95=percentiles[94],
        stage_seconds=run["seconds"],
    )


def _look_up_seconds(index: indexer.Index) -> list[float]:
    keys = sorted(row["key"] for row in index.sql("SELECT key FROM indexer.documents"))
    seconds = []
    for key in random.Random(SEED).choices(keys, k=LOOK_UPS):
        started = time.perf_counter()
        index.sql("SELECT * FROM indexer.similar_documents(%s, 10)", (key,))
        seconds.append(time.perf_counter() - started)
    return seconds
