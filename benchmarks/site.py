"""Time `indexer site` on a corpus: a first time, unchanged, and after a night that changes 1%."""

import argparse
from pathlib import Path

from benchmarks import product
from benchmarks.corpus import guess_language, load_corpus, unpack
from benchmarks.nights import versions
from benchmarks.process import run_module


def stamps(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def measure(name: str, database: Path, out: Path) -> None:
    before = stamps(out)
    cost = run_module("indexer", "site", out, "--db", database, "--quiet")
    after = stamps(out)
    pages = sum(path.suffix == ".html" for path in after)
    written = sum(before.get(path) != stamp for path, stamp in after.items())
    size = sum(path.stat().st_size for path in after)
    print(
        f"| {name} | {pages:,} | {cost.seconds:.1f} | {pages / cost.seconds:,.0f} "
        f"| {written:,} of {len(after):,} | {size / 1e6:,.0f} "
        f"| {cost.peak_bytes / 1e6:,.0f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.site", description=__doc__)
    parser.add_argument("corpus", type=Path)
    path = parser.parse_args().corpus.absolute()
    language = guess_language(load_corpus(path))
    with product.workspace(path) as (source, database):
        unpack(path, source)
        lines = [f"{line}\n" for line in source.read_text("utf-8").split("\n") if line]
        first, second = versions(lines, nights=1)
        source.write_text(first, "utf-8")
        product.run(source, database, language)
        warm_up = "--where", "id <= 100", "--db", database  # Fills Numba's cache.
        run_module("indexer", "site", source.with_name("small"), *warm_up)

        print("| site | pages | seconds | pages a second | files written | MB on disk | peak MB |")
        print("|" + " --- |" * 7)
        out = source.with_name("site")
        measure("first", database, out)
        measure("unchanged", database, out)
        source.write_text(second, "utf-8")
        product.run(source, database, language)
        measure("1% changed", database, out)


if __name__ == "__main__":
    main()
