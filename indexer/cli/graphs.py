"""Maps and statistics from the command line."""

import shutil
import sys
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Any

import typer
from typer import Argument, Option

from indexer.cli.options import Db, Form, InCollection, open_index, passed_on
from indexer.cli.output import Format, print_json, print_rows, write_utf8
lazy from indexer.hypertext.charts import Chart, degree_chart, strength_chart

app = typer.Typer()

_PRINTED_TERMS = 15
_MAX_BAR = 44


@app.command("map")
def map_(
    context: typer.Context,
    key: Annotated[
        str | None, Argument(metavar="KEY", help="The start document. Default: the whole graph.")
    ] = None,
    depth: Annotated[
        int | None, Option(metavar="N", help="Steps from the start. Default: 1.")
    ] = None,
    k: Annotated[
        int | None, Option("-k", metavar="N", help="Documents at the first step. Default: 10.")
    ] = None,
    min_sim2: Annotated[
        int | None, Option(metavar="N", help="Follow edges of this sim2 or more, not neighbours.")
    ] = None,
    width: Annotated[
        int | None, Option(metavar="PIXELS", help="From 392. Default: as the map needs.")
    ] = None,
    href: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Where nodes lead, with {key}, {collection} or {id}."),
    ] = None,
    collection: InCollection = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Default: stdout.")
    ] = None,
    format: Annotated[
        str | None, Option(metavar="svg|graphml", help="Default: FILE's extension, or svg.")
    ] = None,
    db: Db = None,
) -> None:
    """Draw a document's surroundings as SVG, or export GraphML."""
    write_utf8()
    with open_index(db) as index:
        target = sys.stdout if output in (None, "-") else output
        index.map(**passed_on(context, "output"), output=target)


@app.command()
def stats(form: Form = Format.TABLE, db: Db = None) -> None:
    """Print how densely and how strongly the documents are linked."""
    with open_index(db) as index:
        figures = index.stats()
    if form is Format.JSON:
        print_json(figures)
    elif form is Format.CSV:
        print_rows(_one_figure_a_row(figures), form)
    else:
        _print_report(figures)


def _one_figure_a_row(figures: dict[str, Any]) -> list[dict[str, Any]]:
    rows = []
    for table, entries in (figures | {"summary": [figures["summary"]]}).items():
        naming = {"summary": 0, "pairs": 2}.get(table, 1)  # The columns that name a row.
        for entry in entries:
            name, other, *_ = *list(entry.values())[:naming], None, None
            place = {"table": table, "name": name, "other": other}
            rows += [place | {"figure": one, "value": entry[one]} for one in list(entry)[naming:]]
    return rows


def _print_report(figures: dict[str, Any]) -> None:
    total = figures["summary"]
    counts = {  # Each figure's label and remark.
        "documents": ("documents", "copies, not counted below: {copies:,}" * bool(total["copies"])),
        "edges": ("edges", "{edges_per_text:.1f} pairs a document, mean sim2 {mean_sim2:.2f}"),
        "unlinked": ("without an edge", "{unlinked_share:.1%} of the documents"),
        "all_pairs": ("all pairs", ""),
        "candidate_pairs": (
            "candidate pairs",
            "1 in {saving_factor:,.1f}; {saved_share:.1%} of the comparisons saved",
        ),
        "terms": ("descriptor terms", "in {postings:,} postings"),
        "unproductive_terms": ("unproductive", "propose no candidates"),
    }
    digits = max(len(f"{total[name]:,}") for name in counts)
    for name, (label, remark) in counts.items():
        remark = remark.format(**total) if total[name] else ""
        print(f"{label:<16}  {total[name]:>{digits},}  {remark}".rstrip())
    if len(figures["collections"]) > 1:
        _print_table("Collections", list(map(_rounded, figures["collections"])))
        _print_table("Edges within and between collections", list(map(_rounded, figures["pairs"])))
    strengths = strength_chart(figures["strengths"])
    _print_chart("Edges by sim2, on a logarithmic scale", strengths, ("within", "between"))
    _print_chart("Documents by their number of edges", degree_chart(figures["degrees"]))
    terms = [
        {
            "term": row["term"],
            "documents": row["texts"],
            "": "unproductive" * (not row["productive"]),
        }
        for row in figures["terms"][:_PRINTED_TERMS]
    ]
    _print_table("The commonest descriptors", terms)
    if (more := len(figures["terms"]) - len(terms)) > 0:
        print(f"and {more:,} more that are unproductive; --format json or csv lists all")


def _rounded(row: dict[str, Any]) -> dict[str, Any]:
    """Shares in per cent, and means to two places."""
    shown = {}
    for name, value in row.items():
        if name.endswith("share"):
            name, value = "%", None if value is None else Decimal(f"{100 * value:.1f}")
        shown[name.replace("_", " ")] = Decimal(f"{value:.2f}") if name == "mean_sim2" else value
    return shown


def _print_table(heading: str, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        print(f"\n{heading}")
        print_rows(rows, Format.TABLE)


def _print_chart(heading: str, chart: Chart, series: Sequence[str] = ("",)) -> None:
    if not chart.rows:
        return
    print(f"\n{heading}")
    marks = "■□" if sys.stdout.encoding.lower().startswith("utf") else "#o"
    has_series = len(chart.rows[0][1]) > 1
    labels = max(len(label) for label, _ in chart.rows)
    digits = max(len(f"{max(counts):,}") for _, counts in chart.rows)
    for label, counts in chart.rows:
        for number, count in enumerate(counts):
            if number and not count:
                continue
            name = f"{series[number]:<9}" * has_series
            shown = "" if number else label.replace("–", "-")
            line = f"{shown:>{labels}}  {name}{count:>{digits},}  "
            room = min(shutil.get_terminal_size().columns - len(line) - 1, _MAX_BAR)
            bar = marks[number] * max(round(room * chart.length(count)), count > 0)
            print((line + bar).rstrip())
