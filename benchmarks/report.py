"""Measurements as Markdown."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from benchmarks.corpus import Truth
from benchmarks.peers import PEERS
from benchmarks.process import Result
from benchmarks.product import Statistics
from benchmarks.quality import scores

_PACKAGES = ("indexer", "numpy", "numba", "scikit-learn", "sparse_dot_topn", "bm25s", "tantivy")


def comparison(results: Mapping[str, Result], truth: Truth) -> str:
    """One row for each system."""
    fastest = min((results[peer].cost.seconds for peer in PEERS if peer in results), default=None)
    return table(
        [
            {
                "system": name,
                "seconds": f"{result.cost.seconds:.2f}",
                "time ÷ fastest peer's": f"{result.cost.seconds / fastest:.2f}" if fastest else "",
                "peak MB": f"{result.cost.peak_bytes / 1e6:,.0f}",
                **{
                    name: f"{score:.3f}" for name, score in scores(result.neighbours, truth).items()
                },
            }
            for name, result in results.items()
        ]
    )


def index_statistics(statistics: Statistics) -> str:
    figures = {
        "documents with 10 to 100 descriptors": f"{statistics.share_well_described:.1%}",
        "edges per document": f"{statistics.edges_per_document:.1f}",
        "mean sim2": f"{statistics.mean_sim2:.1f}",
        "documents without an edge": f"{statistics.share_without_edge:.1%}",
        "documents without a neighbour": f"{statistics.share_without_neighbour:.1%}",
        "database": f"{statistics.database_bytes / 1e6:,.0f} MB",
        "`similar_documents`, p50": f"{statistics.look_up_p50 * 1e3:.2f} ms",
        "`similar_documents`, p95": f"{statistics.look_up_p95 * 1e3:.2f} ms",
        **{f"stage `{name}`": f"{took:.2f} s" for name, took in statistics.stage_seconds.items()},
    }
    return table([{"indexer": name, "whole run": figure} for name, figure in figures.items()])


def environment() -> str:
    """One line on the hardware and the installed versions."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    versions = [f"Python {platform.python_version()}"]
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):
            versions.append(f"{package} {version(package)}")
    return (
        f"{_processor()}, {os.cpu_count()} cores, {memory / 2**30:.0f} GiB, {platform.system()}; "
        f"{', '.join(versions)}."
    )


def _processor() -> str:
    with suppress(OSError):
        if model := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return model[1]
    return platform.machine()


def table(rows: Sequence[Mapping[str, str]]) -> str:
    """The rows share their keys, which become the header."""
    header = list(rows[0])
    rule = ["---", *["---:"] * (len(header) - 1)]
    lines = [header, rule, *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
