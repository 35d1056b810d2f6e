"""Our side on the peers' terms: from texts in memory to edges and neighbours in memory."""

import json
import sys
import time
from pathlib import Path

import indexer
from benchmarks.corpus import read_records
from benchmarks.peers import WARM_UP_DOCUMENTS


def _answer(corpus_path: str, language: str, answer_path: str) -> None:
    """The warm-up loads the kernels and the lexicon."""
    fields = "id", "title", "text", "aliases"
    records = [{n: one[n] for n in fields if n in one} for one in read_records(Path(corpus_path))]
    indexer.relate(records[:WARM_UP_DOCUMENTS], language)
    started = time.perf_counter()
    graph = indexer.relate(records, language)
    seconds = time.perf_counter() - started
    neighbours = {
        key: [graph.keys[other] for other in others if other >= 0]
        for key, others in zip(graph.keys, graph.neighbours.tolist(), strict=True)
    }
    Path(answer_path).write_text(json.dumps([seconds, neighbours]))


if __name__ == "__main__":
    _answer(*sys.argv[1:])
