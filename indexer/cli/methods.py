"""Clustering on demand from the command line."""

import logging
from typing import Annotated, Any

import typer
from typer import Context, Option

import indexer
from indexer.cli.options import (
    AnyKeys,
    Db,
    Fields,
    Form,
    InCollection,
    Quiet,
    open_index,
    optional,
    passed_on,
    taking,
)
from indexer.cli.output import Format, print_rows
from indexer.cli.progress import show_log
from indexer.errors import UsageError
lazy from indexer.methods.options import Clustering

_SHOWN_CLUSTERS = 50
_SHOWN_KEYS = 4

_OF_TREE = {
    "tree": optional("smaller|larger", "The tree that divides the shared edges."),
    "terminals": Annotated[
        bool | None, Option("--terminals", help="Count terminal words as edges.")
    ],
    "stop_words": optional("PATH", "A file of words that replace the lexicon's commonest."),
    "stemmer": optional("NAME", "A Snowball algorithm, or none."),
}
_OF_INDEX = {
    "keys_file": optional("PATH", "A file of keys, one a line."),
    "collection": InCollection,
    "where": optional("SQL", "A condition on indexer.documents."),
    "query": optional("SQL", "A query that returns keys or ids."),
    "similar_to": optional("TEXT", "The results of a search."),
    "k": Annotated[int | None, Option("-k", metavar="N", help="How many results. Default: 200.")],
}
_OF_SNIPPETS = {
    "snippets": optional("PATH", "Take a file's lines or records, and use no database."),
    "language": optional("CODE", "The snippets' language. Default: detect it."),
    "fields": Fields,
    "input_format": optional("FORMAT", "lines, jsonl, json, csv, tsv or xlsx."),
}
_SHARED = _OF_TREE | _OF_INDEX | _OF_SNIPPETS

app = typer.Typer()
log = logging.getLogger("indexer")


@app.command()
@taking(_SHARED)
def cluster(
    context: Context,
    keys: AnyKeys = None,
    method: Annotated[
        str, Option(metavar="NAME", help="topics, single-link, majorclust, stc or stc-approx.")
    ] = "topics",
    count: Annotated[
        int | None, Option(metavar="K", help="How many clusters. 0: as many as there are.")
    ] = None,
    measure: Annotated[
        str | None, Option(metavar="NAME", help="tfidf, sim2, suffix-tree or ranking.")
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="N", help="Only pairs strictly above this join.")
    ] = None,
    neighbours: Annotated[
        int | None, Option(metavar="N", help="majorclust: pairs per document. Default: 10.")
    ] = None,
    base_clusters: Annotated[
        int | None, Option(metavar="M", help="stc: how many to keep. Default: 500. 0: all.")
    ] = None,
    alpha: Annotated[
        float | None, Option(metavar="N", help="stc: merge above this overlap. Default: 0.5.")
    ] = None,
    merge: Annotated[bool | None, Option(help="stc: merge the base clusters.")] = None,
    preset: Annotated[
        str | None, Option(metavar="default|thesis", help="stc: with or without refinements.")
    ] = None,
    *,
    form: Form = Format.TABLE,
    quiet: Quiet = False,
    db: Db = None,
    **_: Any,
) -> None:
    """Cluster the archive, a subset of it, or a file's snippets."""
    given = _given(context, *_OF_INDEX, "keys")
    if "snippets" in given:
        show_log(quiet)
        result = indexer.cluster_snippets(**given)
    else:
        with open_index(db, quiet) as index:
            result = index.cluster(**given)
    _print_clusters(result, form)


@app.command()
@taking(_SHARED)
def overlap(
    context: Context, keys: AnyKeys = None, *, form: Form = Format.TABLE, db: Db = None, **_: Any
) -> None:
    """Print the suffix-tree similarity of pairs of documents."""
    given = _given(context, *_OF_INDEX)
    if "snippets" in given:
        show_log()
        rows = indexer.overlap_snippets(**given)
    else:
        with open_index(db) as index:
            rows = index.overlap(**given)
    names = "collection", "other_collection"
    if form is Format.TABLE and len({row.get(name) for row in rows for name in names}) == 1:
        rows = [{name: row[name] for name in row if name not in names} for row in rows]
    print_rows(rows, form)


def _given(context: Context, *of_index: str) -> dict[str, Any]:
    given = passed_on(context)
    has_snippets = "snippets" in given
    for one in context.command.params:
        if one.name in given and one.name in (of_index if has_snippets else _OF_SNIPPETS):
            name = "a KEY" if one.name == "keys" else one.opts[0]
            raise UsageError(f"{name} goes only with{'out' * has_snippets} --snippets")
    return given


def _print_clusters(result: Clustering, form: Format) -> None:
    """Those left out come last, in a row without an id. A table has only the first clusters."""
    rows = result.clusters
    top = [row for row in rows if row["parent_id"] is None]
    if form is Format.TABLE:
        rows = top[:_SHOWN_CLUSTERS]
    if result.left_out:
        names = "id", "parent_id", "label", "size", "score", "key_terms", "keys", "document_ids"
        left_out = {"label": "(left out)", "size": len(result.left_out), "keys": result.left_out}
        rows = [*rows, dict.fromkeys(names) | left_out]
    if form is Format.TABLE:
        rows = [
            {name: row[name] for name in ("id", "size", "label")}
            | {"keys": row["keys"][:_SHOWN_KEYS] + ["…"] * (row["size"] > _SHOWN_KEYS)}
            for row in rows
        ]
    print_rows(rows, form)
    counts = f"clusters: {len(top):,}"
    if subtopics := len(result.clusters) - len(top):
        counts += f", subtopics: {subtopics:,}"
    is_cut = form is Format.TABLE and (subtopics or len(top) > _SHOWN_CLUSTERS)
    advice = "; --format json or csv prints all" if is_cut else ""
    log.info("%s, documents left out: %s%s", counts, f"{len(result.left_out):,}", advice)
