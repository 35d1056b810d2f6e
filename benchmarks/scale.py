"""Time, memory, edges and database size of generated archives of growing size."""

import argparse
import tempfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import EngFormatter, NullFormatter

import indexer
from benchmarks import nights, product, report
from benchmarks.corpus import guess_language, load_corpus
from benchmarks.exact import Exact
from benchmarks.generator import generate
from benchmarks.process import Cost
from indexer.settings import STAGES

SIZES = (6_000, 19_000, 60_000, 190_000, 600_000)
SAMPLE = 1_000
SEED = 0


@dataclass(frozen=True)
class Point:
    documents: int
    terms: int
    whole: Cost
    night: Cost
    stage_seconds: dict[str, float]
    edges: int
    database_bytes: int
    recall: float
    lost_to_ceiling: float


def measure(generated: Path, size: int, language: str) -> Point:
    with product.workspace(generated) as (source, database):
        source.touch()
        product.run(source, database, language)
        with generated.open(encoding="utf-8", newline="\n") as file:
            lines = list(islice(file, size + round(size * nights.SHARE / 3)))
        texts = nights.versions(lines, 1)
        source.write_text(next(texts), "utf-8")
        whole = product.run(source, database, language)
        with indexer.Index(database) as index:
            [run] = index.sql(
                """SELECT *, pg_database_size(current_database()) AS bytes
                   FROM indexer.runs ORDER BY id DESC LIMIT 1"""
            )
            exact = Exact(index)
            index.sql("CHECKPOINT")
        sample = np.random.default_rng(SEED).permutation(len(exact.words))[:SAMPLE]
        terms, missed = exact.terms, (exact.recall(sample), exact.lost_to_ceiling(sample))
        del exact
        source.write_text(next(texts), "utf-8")
        night = product.run(source, database, language)
    figures = run["seconds"], run["edges"], run["bytes"]
    return Point(run["documents"], terms, whole, night, *figures, *missed)


def table(points: list[Point]) -> str:
    return report.table(
        [
            {
                "documents": f"{point.documents:,}",
                "terms": f"{point.terms:,}",
                "run, s": f"{point.whole.seconds:.1f}",
                "of that edges, s": f"{point.stage_seconds['edges']:.1f}",
                "edges": f"{point.edges:,}",
                "µs an edge": f"{point.stage_seconds['edges'] / point.edges * 1e6:.2f}",
                "1% night, s": f"{point.night.seconds:.1f}",
                "peak MB": f"{max(point.whole.peak_bytes, point.night.peak_bytes) / 1e6:,.0f}",
                "database MB": f"{point.database_bytes / 1e6:,.0f}",
                "recall": f"{point.recall:.1%}",
                "pairs lost to the ceiling": f"{point.lost_to_ceiling:.1%}",
            }
            for point in points
        ]
    )


def plot(points: list[Point], path: Path) -> None:
    sizes = np.array([point.documents for point in points])
    series: dict[str, list[float]] = {
        "Run, seconds": [point.whole.seconds for point in points],
        "Peak memory, MB": [point.whole.peak_bytes / 1e6 for point in points],
        "Edges": [point.edges for point in points],
        "Database, MB": [point.database_bytes / 1e6 for point in points],
    }
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    for axes, (title, values) in zip(figure.subplots(1, 4), series.items(), strict=True):
        axes.loglog(sizes, sizes * values[-1] / sizes[-1], ":", color="grey", label="linear")
        axes.loglog(sizes, values, "o-", label="measured")
        axes.set(title=title, xlabel="documents")
        for axis in axes.xaxis, axes.yaxis:
            axis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
    figure.axes[0].legend(frameon=False)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path, help="of one language, with truth files")
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--plot", type=Path, metavar="PNG")
    arguments = parser.parse_args()
    language = guess_language(load_corpus(arguments.corpora[0]))
    with tempfile.TemporaryDirectory() as folder:
        generated = Path(folder, "generated.jsonl")
        with generated.open("w", encoding="utf-8") as file:
            wanted = round(max(arguments.sizes) * (1 + nights.SHARE))
            file.writelines(islice(generate(arguments.corpora, language), wanted))
        product.warm_up(generated, language)
        points = [measure(generated, size, language) for size in arguments.sizes]
    print(table(points), end="\n\n")
    stages = [
        {"size": point.documents} | {stage: point.stage_seconds[stage] for stage in STAGES}
        for point in points
    ]
    print(report.table([{name: f"{n:,}" for name, n in row.items()} for row in stages]), end="\n\n")
    print(report.environment())
    if arguments.plot:
        plot(points, arguments.plot)


if __name__ == "__main__":
    main()
