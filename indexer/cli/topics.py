"""`indexer topic`: listing and naming clusters."""

from typing import Annotated, Any

import typer
from typer import Argument, Option

from indexer.cli.options import STYLE, Db, Form, open_index
from indexer.cli.output import Format, print_rows
from indexer.store.clusters import TOPICS

app = typer.Typer()
topic = typer.Typer(help="Browse and name the topics and other clusters.", **STYLE)
app.add_typer(topic, name="topic")

Cluster = Annotated[int, Argument(metavar="ID", help="A cluster's id.")]
Method = Annotated[str, Option(metavar="NAME", help="The method that made the clusters.")]


@topic.command("list")
def list_(
    method: Method = TOPICS,
    top: Annotated[bool, Option("--top", help="Leave out the subtopics.")] = False,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Print the clusters as a tree, and how many documents are in none."""
    with open_index(db) as index:
        rows = index.topic_list(method, subtopics=not top)
    print_rows(list(map(_tree_line, rows)) if form is Format.TABLE else rows, form)


@topic.command()
def show(
    cluster: Cluster,
    k: Annotated[int | None, Option("-k", metavar="N", help="How many. Default: all.")] = None,
    form: Form = Format.TABLE,
    db: Db = None,
) -> None:
    """Print a cluster's members, the most central first."""
    with open_index(db) as index:
        print_rows(index.topic_show(cluster, k), form)


@topic.command()
def unassigned(method: Method = TOPICS, form: Form = Format.TABLE, db: Db = None) -> None:
    """Print the documents that are in no cluster."""
    with open_index(db) as index:
        print_rows(index.topic_unassigned(method), form)


@topic.command()
def label(
    cluster: Cluster, label: Annotated[str, Argument(help="The new label.")], db: Db = None
) -> None:
    """Give a cluster a label of your own, which no run replaces."""
    with open_index(db) as index:
        index.topic_label(cluster, label)


@topic.command()
def unlabel(cluster: Cluster, db: Db = None) -> None:
    """Go back to the label that is made from the cluster's documents."""
    with open_index(db) as index:
        index.topic_unlabel(cluster)


def _tree_line(row: dict[str, Any]) -> dict[str, Any]:
    label = "(unassigned)" if row["id"] is None else row["label"]
    return {
        "id": row["id"],
        "size": row["size"],
        "label": ("  " if row["parent_id"] else "") + label,
        "key terms": [term for term in row["key_terms"] if term not in label.split(", ")],
    }
