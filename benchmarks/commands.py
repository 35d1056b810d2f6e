"""Time the commands as whole processes, on a corpus as it is, cut into sentences, and as books."""

import argparse
import json
import re
from pathlib import Path
from typing import Any

from benchmarks import product, report
from benchmarks.corpus import guess_language, load_corpus, read_records
from benchmarks.process import run_module

BOOKS = 12


def shapes(records: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    texts = [record["text"] for record in records]
    sentences = [one for text in texts for one in re.split(r"(?<=[.!?])\s+", text) if one]
    size = -(-len(texts) // BOOKS)
    books = ["\n\n".join(texts[start : start + size]) for start in range(0, len(texts), size)]
    cut = {"sentences": sentences, "books": books}
    return {"as it is": records} | {
        name: [{"id": number, "text": text} for number, text in enumerate(own)]
        for name, own in cut.items()
    }


def measure(path: Path, records: list[dict[str, Any]], language: str) -> dict[str, float]:
    key, other = (str(records[len(records) // part]["id"]) for part in (2, 3))
    with product.workspace(path) as (source, database):
        source.touch()
        product.run(source, database, language)
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
        commands: dict[str, list[str | Path]] = {
            "run": [source],
            "run, unchanged": [],
            "similar": [key],
            "similar --text": [records[0]["text"][:2_000]],
            "explain": [key, other],
            "compare": [key, other],
            "documents": [],
            "topic list": [],
            "links": [key],
            "map": [key],
            "stats": [],
            "cluster --method stc": [],
            "cluster --method majorclust": [],
            "cluster --method single-link": [],
            "site": [source.with_name("site")],
            "block anchor": ["word"],
            "remove": [key],
        }
        seconds = {}
        for name, arguments in commands.items():
            words = name.partition(",")[0].split()
            seconds[name] = run_module("indexer", *words, *arguments, "--db", database).seconds
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.commands", description=__doc__)
    parser.add_argument("corpus", type=Path)
    path = parser.parse_args().corpus.absolute()
    language, records = guess_language(load_corpus(path)), list(read_records(path))
    measure(path, records[:100], language)  # Fills the caches.
    columns = {
        f"{name}, {len(own):,}": measure(path, own, language)
        for name, own in shapes(records).items()
    }
    rows = [
        {"seconds": f"`{command}`"} | {name: f"{one[command]:.1f}" for name, one in columns.items()}
        for command in next(iter(columns.values()))
    ]
    print(report.table(rows), report.environment(), sep="\n\n")


if __name__ == "__main__":
    main()
