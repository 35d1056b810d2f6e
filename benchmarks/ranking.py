"""How much of the exact top ten the bounded search finds, and how well sim1 and sim2 agree."""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import stats

import indexer
from benchmarks import product
from benchmarks.corpus import corpus_name, guess_language, load_corpus, unpack
from benchmarks.exact import Exact

SAMPLE = 200  # Documents of each length.
WORDS = (0, 50, 200, 1_000, 5_000, 10**9)
SEED = 0


def recall_by_length(index: indexer.Index) -> list[str]:
    exact, cells = Exact(index), []
    for least, most in pairwise(WORDS):
        members = np.flatnonzero((exact.words >= least) & (exact.words < most))
        sample = np.random.default_rng(SEED).permutation(members)[:SAMPLE]
        cells.append(f"{exact.recall(sample):.1%}" if len(sample) >= 20 else "")
    return cells


def agreement(index: indexer.Index) -> list[str]:
    """Over all edges, and for each document with two or more, whether the best is the same."""
    rows = index.sql("SELECT sim1, sim2 FROM indexer.edges")
    correlation = stats.spearmanr([r["sim1"] for r in rows], [r["sim2"] for r in rows]).statistic
    [same] = index.sql(
        """SELECT avg(agrees::integer)::float AS share FROM (
               SELECT (array_agg(sim2 ORDER BY sim1 DESC, sim2))[1] = max(sim2) AS agrees
               FROM indexer.edges, unnest(ARRAY[source_id, target_id]) AS id
               GROUP BY id HAVING count(*) > 1) AS documents"""
    )
    return [f"{correlation:.2f}", f"{same['share']:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking", description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    lengths = [f"{least:,}+ words" for least in WORDS[:-1]]
    header = ["corpus", *lengths, "Spearman of sim1 and sim2", "same best edge"]
    print(f"| {' | '.join(header)} |\n| --- |{' ---: |' * (len(header) - 1)}")
    for path in parser.parse_args().corpora:
        with product.workspace(path) as (source, database):
            unpack(path, source)
            product.run(source, database, guess_language(load_corpus(path)), "neighbours")
            with indexer.Index(database) as index:
                cells = [corpus_name(path), *recall_by_length(index), *agreement(index)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
