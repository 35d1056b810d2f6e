"""Precision and recall of filters on a labelled corpus, with and without feedback.

The corpus arrives in three nights. Examples come from the first, verdicts are given on the second's
matches, and the third is scored. Each label gets three filters of one example and three of five.
"""

import argparse
import json
import random
from collections import Counter
from itertools import product as combinations
from pathlib import Path

import indexer
from benchmarks import product
from benchmarks.corpus import load_truth, unpack

VERDICTS = 20
THRESHOLDS = (0.05, 0.08, 0.12)
SEED = 0


def measure(index: indexer.Index, source: Path, labels: dict[str, str]) -> None:
    lines = source.read_text("utf-8").strip().split("\n")
    chance = random.Random(SEED)
    chance.shuffle(lines)

    def night(number: int) -> list[str]:
        source.write_text("\n".join(lines[number::3]), "utf-8")
        index.run(source, append=True)
        return [json.loads(line)["id"] for line in lines[number::3]]

    first = night(0)
    filters = {}
    for label, count, draw in combinations(sorted(set(labels.values())), (1, 5), range(3)):
        examples = chance.sample([key for key in first if labels[key] == label], count)
        for verdicts in "none", "accept and reject", "accept only":
            filters[name := f"{label} {count} {draw} {verdicts}"] = label, count, verdicts
            index.filter_add(name, *examples)
    night(1)
    for name, (label, _, verdicts) in filters.items():
        keys = [row["key"] for row in index.filter_matches(name)]
        for key in random.Random(SEED).sample(keys, min(VERDICTS, len(keys))):
            if labels[key] == label and verdicts != "none":
                index.filter_accept(name, key)
            elif verdicts == "accept and reject":
                index.filter_reject(name, key)
        index.filter_add(name, min_score=min(THRESHOLDS))
    relevant = Counter(labels[key] for key in night(2))
    matches = index.filter_matches()

    print("| examples | feedback |", *(f"{threshold} |" for threshold in THRESHOLDS))
    print("|" + " --- |" * (2 + len(THRESHOLDS)))
    for group in sorted({one[1:] for one in filters.values()}):
        own = {name: one[0] for name, one in filters.items() if one[1:] == group}
        wanted = sum(relevant[label] for label in own.values())
        cells = []
        for threshold in THRESHOLDS:
            rows = [row for row in matches if row["filter"] in own and row["score"] >= threshold]
            hits = sum(labels[row["key"]] == own[row["filter"]] for row in rows)
            cells.append(f"{hits / max(len(rows), 1):.2f} / {hits / wanted:.2f}")
        print("|", " | ".join(map(str, [*group, *cells])), "|")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.filters", description=__doc__)
    parser.add_argument("corpus", type=Path)
    path = parser.parse_args().corpus
    with product.workspace(path) as (source, database), indexer.Index(database) as index:
        unpack(path, source)
        measure(index, source, load_truth(path).labels)


if __name__ == "__main__":
    main()
