"""How much of the exact top ten the bounded search finds, and how well sim1 and sim2 agree."""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse, stats

import indexer
from benchmarks import product
from benchmarks.corpus import corpus_name, guess_language, load_corpus, unpack
from indexer.ragged import Array, Ragged, offsets_of
from indexer.similarity.mentions import raised
from indexer.similarity.vectors import Vectors
from indexer.similarity.weights import document_frequencies, rarities, weigh
from indexer.store.binary import unpacked

PLACES = 10
SAMPLE = 200  # Documents of each length.
WORDS = (0, 50, 200, 1_000, 5_000, 10**9)
SEED = 0

_VECTORS = r"""
    SELECT id, terms, counts, marks, regexp_count(body, '\s+') + 1 AS words,
           coalesce(scores, '{}') AS scores,
           coalesce(target_ids, '{}') AS targets, coalesce(strengths, '{}') AS strengths
    FROM indexer_private.vectors JOIN indexer.documents ON id = document_id
    LEFT JOIN indexer_private.neighbours USING (document_id)
    LEFT JOIN indexer_private.mentions USING (document_id) ORDER BY id
"""


def recall_by_length(index: "indexer.Index") -> list[str]:
    """The stored top ten against a comparison with every document. A tie counts as found."""
    rows = index.sql(_VECTORS)
    ids, words = (np.array([row[name] for row in rows]) for name in ("id", "words"))
    terms, counts, marks = (
        unpacked([row[name] for row in rows], layout)
        for name, layout in (("terms", ">i8"), ("counts", "u1"), ("marks", "u1"))
    )
    distinct, numbers = np.unique(terms.values.astype(np.int64), return_inverse=True)
    vectors = Vectors(terms.offsets, numbers, counts.values, marks.values)
    weighted = weigh(vectors, rarities(document_frequencies(vectors, len(distinct)), len(rows)))
    matrix = _matrix(Ragged(weighted.offsets, weighted.terms), weighted.weights, len(distinct))
    targets = Ragged(
        offsets_of([len(row["targets"]) for row in rows]),
        np.searchsorted(ids, [target for row in rows for target in row["targets"]]),
    )
    strengths = np.array([strength for row in rows for strength in row["strengths"]])
    mentions = _matrix(targets, strengths, len(rows))
    mentions = mentions.maximum(mentions.T).tocsr()

    cells = []
    for least, most in pairwise(WORDS):
        members = np.flatnonzero((words >= least) & (words < most))
        sample = np.random.default_rng(SEED).permutation(members)[:SAMPLE]
        cosines = (matrix[sample] @ matrix.T).toarray()
        cosines[np.arange(len(sample)), sample] = 0
        best = -np.sort(-raised(cosines, mentions[sample].toarray() * (cosines > 0)))[:, :PLACES]
        found = sum(
            score >= exact[-1] - 1e-5
            for row, exact in zip(sample, best, strict=True)
            for score in rows[row]["scores"][:PLACES]
        )
        cells.append(f"{found / np.count_nonzero(best):.1%}" if len(sample) >= 20 else "")
    return cells


def agreement(index: "indexer.Index") -> list[str]:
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


def _matrix(columns: Ragged, values: Array, width: int) -> sparse.csr_array:
    return sparse.csr_array((values, columns.values, columns.offsets), (len(columns), width))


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
