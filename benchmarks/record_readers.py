"""Time each reader of record files: python -m benchmarks.record_readers CORPUS.jsonl

The corpus is converted to every format. The first read parses each record; the second finds each
fingerprint known, as on a night when the file has changed but few of its records have.
"""

import argparse
import bz2
import csv
import gzip
import json
import lzma
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import xlsxwriter

from benchmarks.corpus import unpack
from benchmarks.report import environment
from indexer import sources
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints, Record

COLUMNS = ("id", "title", "text")
EXCEL_CELL_CHARACTERS = 32_767


def converted(corpus: Path, folder: Path) -> Iterator[Path]:
    unpack(corpus, path := folder / "corpus.jsonl")
    with path.open("rb") as lines:
        rows = [[record.get(name, "") for name in COLUMNS] for record in map(json.loads, lines)]
    objects = [json.dumps(dict(zip(COLUMNS, row, strict=True)), ensure_ascii=False) for row in rows]
    path.write_bytes(plain := "\n".join(objects).encode())
    yield path
    for ending, compress in ("gz", gzip.compress), ("xz", lzma.compress), ("bz2", bz2.compress):
        (path := folder / f"corpus.jsonl.{ending}").write_bytes(compress(plain))
        yield path
    (path := folder / "corpus.json").write_text("[" + ",\n".join(objects) + "]", "utf-8")
    yield path
    for ending, separator in ("csv", ","), ("tsv", "\t"):
        with (path := folder / f"corpus.{ending}").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([COLUMNS, *rows])
        yield path
    with xlsxwriter.Workbook(path := folder / "corpus.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([COLUMNS, *rows]):
            for column, cell in enumerate(row):
                sheet.write_string(number, column, str(cell)[:EXCEL_CELL_CHARACTERS])
    yield path


def timed(path: Path, known: dict[int, str]) -> tuple[float, dict[int, str]]:
    start = time.perf_counter()
    found = sources.read(path, Options(), Fingerprints(known, {}, 0))
    keys = {one.fingerprint: one.key for one in found if isinstance(one, Record)}
    return time.perf_counter() - start, keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="NAME.jsonl[.xz|.gz]")
    corpus = parser.parse_args().corpus
    print("| format | MB | records | first read, s | unchanged, s |\n|---|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for path in converted(corpus, Path(folder)):
            first, keys = timed(path, {})
            second, _ = timed(path, keys)
            print(
                f"| {''.join(path.suffixes)} | {path.stat().st_size / 1e6:.1f} | {len(keys):,} "
                f"| {first:.3f} | {second:.3f} |",
                flush=True,
            )
    print(f"\n{environment()}")


if __name__ == "__main__":
    main()
