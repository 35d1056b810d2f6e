"""Quality and time of each method of clustering, on labelled corpora, as Markdown tables."""

import argparse
import logging
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import indexer
from benchmarks import product
from benchmarks.corpus import corpus_name, guess_language, load_corpus, load_truth, unpack
from benchmarks.process import run_module

VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "topics": ("topics", {}),
    "majorclust": ("majorclust", {}),
    "majorclust, tfidf": ("majorclust", {"measure": "tfidf"}),
    "majorclust, suffix-tree": ("majorclust", {"measure": "suffix-tree"}),
    "single-link": ("single-link", {}),
    "single-link, sim2": ("single-link", {"measure": "sim2"}),
    "single-link, suffix-tree": ("single-link", {"measure": "suffix-tree"}),
    "stc": ("stc", {}),
    "stc, no merge": ("stc", {"merge": False}),
    "stc-approx": ("stc-approx", {}),
    "stc, thesis": ("stc", {"preset": "thesis"}),
    "stc, thesis, no merge": ("stc", {"preset": "thesis", "merge": False}),
    "stc, thesis, all": ("stc", {"preset": "thesis", "base_clusters": 0}),
    "stc-approx, thesis": ("stc-approx", {"preset": "thesis"}),
}
ON_AN_INDEX = (
    "stc",
    "stc-approx",
    "stc, thesis, all",
    "majorclust",
    "single-link",
    "single-link, suffix-tree",
)
# How much of the first result is found, unchanged or nearly, in the second.
COMPARED = [
    ("stc", "stc, no merge"),
    ("stc, thesis", "stc, thesis, no merge"),
    ("stc", "stc-approx"),
    ("stc, thesis", "stc-approx, thesis"),
]
SAMPLE, LARGE = 1000, 5000
SAMPLED_CLASS = range(10, 101)
SNIPPET_WORDS = 30
FIRST = 20
SEED = 1

Sets = Sequence[frozenset[int]]


def samples(path: Path) -> tuple[str, dict[str, tuple[list[str], list[str]]]]:
    """The language, and texts with their labels. A large corpus gives a sample of its classes."""
    corpus, labels = load_corpus(path), load_truth(path).labels
    rows = [row for row, key in enumerate(corpus.keys) if key in labels]
    chance = random.Random(SEED)
    if len(rows) > LARGE:
        by_label = defaultdict(list)
        for row in rows:
            by_label[labels[corpus.keys[row]]].append(row)
        classes = [own for own in by_label.values() if len(own) in SAMPLED_CLASS]
        chance.shuffle(classes)
        rows = [row for own in classes for row in own][:SAMPLE]
    chance.shuffle(rows)
    texts, truth = [corpus.texts[row] for row in rows], [labels[corpus.keys[row]] for row in rows]
    snippets = [" ".join(text.split()[:SNIPPET_WORDS]) for text in texts[:SAMPLE]]
    found = {"full texts": (texts, truth), "snippets": (snippets, truth[:SAMPLE])}
    return guess_language(corpus), found


def best_match(wanted: Sets, found: Sets) -> float:
    """Each wanted set's F1 with the found set that suits it best, weighted by its size."""
    best = [
        max((2 * len(one & other) / (len(one) + len(other)) for other in found), default=0)
        for one in wanted
    ]
    return fmean(best, list(map(len, wanted))) if wanted else 0


def quality(clusters: Sets, labels: Sequence[str]) -> tuple[float, float, float]:
    """F, purity and coverage of the first clusters: as many as there are classes, and some more."""
    classes = [frozenset(np.flatnonzero(np.equal(labels, one)).tolist()) for one in set(labels)]
    first = [one for one in clusters if len(one) > 1][: len(classes) + FIRST]
    pure = sum(max(len(one & own) for own in classes) for one in first)
    covered = len(frozenset().union(*first)) / len(labels)
    return best_match(classes, first), pure / max(sum(map(len, first)), 1), covered


def top_level(result: indexer.Clustering) -> Sets:
    return [frozenset(one["document_ids"]) for one in result.clusters if not one["parent_id"]]


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [head, ["---"] * len(head), *rows]
    print(*("| " + " | ".join(line) + " |" for line in lines), "", sep="\n", flush=True)


def compare(paths: Sequence[Path]) -> None:
    corpora = {corpus_name(path): samples(path) for path in paths}
    for kind in "full texts", "snippets":
        rows, found = [], defaultdict(list)
        for name, (method, options) in VARIANTS.items():
            figures = []
            for language, sets in corpora.values():
                texts, labels = sets[kind]
                indexer.cluster_snippets(texts[:50], method, language=language, **options)
                start = time.perf_counter()
                result = indexer.cluster_snippets(texts, method, language=language, **options)
                seconds = time.perf_counter() - start
                found[name].append(clusters := top_level(result))
                left_out = len(result.left_out) / len(texts)
                figures.append((*quality(clusters, labels), left_out, len(clusters), seconds))
            f, purity, covered, left_out, count, seconds = np.mean(figures, axis=0)
            shares = [
                f"{value:.2f}" for value in (*(one[0] for one in figures), f, purity, covered)
            ]
            rows.append([name, *shares, f"{left_out:.0%}", f"{count:,.0f}", f"{seconds:.2f}"])
        head = "mean F", "purity", "covered", "left out", "clusters", "seconds"
        table([kind, *corpora, *head], rows)
        rows = []
        for one, other in COMPARED:
            pairs = list(zip(found[one], found[other], strict=True))
            same = fmean(len({*ours} & {*theirs}) / len({*ours}) for ours, theirs in pairs)
            alike = fmean(best_match(ours[:FIRST], theirs) for ours, theirs in pairs)
            rows.append([one, other, f"{same:.0%}", f"{alike:.2f}"])
        table([kind, "against", "same clusters", f"F of the first {FIRST}"], rows)


def whole(path: Path) -> None:
    """The whole command, from an index to the stored and printed result."""
    with product.workspace(path) as (source, database):
        unpack(path, source)
        run_module("indexer", "run", source, "--db", database)
        rows = []
        for name in ON_AN_INDEX:
            method, options = VARIANTS[name]
            flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
            command = "indexer", "cluster", f"--db={database}", "--method", method, *flags
            run_module(*command, "--where", "id <= 50")  # Fills Numba's cache.
            cost = run_module(*command)
            rows.append([name, f"{cost.seconds:.1f}", f"{cost.peak_bytes / 1e9:.1f} GB"])
        table([corpus_name(path), "seconds", "peak memory"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.clustering", description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="*", help="with labels")
    parser.add_argument("--whole", type=Path, help="time each method on an index of this corpus")
    arguments = parser.parse_args()
    logging.getLogger("indexer").setLevel(logging.ERROR)
    if arguments.corpora:
        compare(arguments.corpora)
    if arguments.whole:
        whole(arguments.whole)


if __name__ == "__main__":
    main()
