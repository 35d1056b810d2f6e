"""What `make run` does: index an archive, show related documents, and write its site."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from indexer import Index, IndexerError
from indexer.cli.output import printable
from indexer.errors import NEW_PROBLEMS_EXIT_CODE

EXAMPLE = Path(__file__).resolve().with_name("archive")
SITE = Path("site")
PROGRAM = os.path.relpath(Path(sys.executable).with_name("indexer"))

BEST_CONNECTED = """
    SELECT d.key, d.collection
    FROM indexer.documents d JOIN indexer.neighbours n ON document_id = id
    WHERE n.rank <= 5 GROUP BY 1, 2 ORDER BY count(*) DESC, min(n.score) DESC, 1 LIMIT 1
"""


def command(*arguments: str) -> str:
    return printable(shlex.join([PROGRAM, *arguments]))


def show(*arguments: str) -> None:
    print(f"\n$ {command(*arguments)}", flush=True)
    code = subprocess.run([sys.executable, "-m", "indexer", *arguments], check=False).returncode
    if code not in (0, NEW_PROBLEMS_EXIT_CODE):
        sys.exit(code)


def main(archive: str) -> None:
    with Index() as index:
        collections = {}
        with suppress(IndexerError):  # There is no index yet, or `run` will say what is wrong.
            collections = {row["name"]: row["sources"] for row in index.collections()}
        has_example = collections.get("example") == [str(EXAMPLE)]

        # The example's articles must not turn up among the neighbours of a real archive.
        if Path(archive).resolve() != EXAMPLE:
            show("run", archive)
            if has_example:
                show("remove", "--collection", "example", "--everything")
        elif len(collections) > has_example:
            show("run")
        else:
            show("run", archive, "--collection", "example")
        starts = index.sql(BEST_CONNECTED)
        is_ambiguous = len(index.collections()) > 1

    for start in starts:
        where = ["--collection", start["collection"]] * is_ambiguous
        show("similar", "-k", "5", *where, *["--"] * start["key"].startswith("-"), start["key"])
    show("topic", "list", "--top")
    show("site", "--quiet", str(SITE))
    print("\nTry next:")
    for line, purpose in [
        (command("documents"), "list the keys"),
        (f"{command('similar')} KEY", "related documents"),
        (f'psql "$({command("db", "url")})"', "the views are in the schema indexer"),
        ("make run ARCHIVE=path", "index a folder or a file of records"),
        (command("--help"), "all commands"),
        (command("db", "stop"), "stop the private server"),
    ]:
        print(f"  {line:<36} # {purpose}")
    print(f"\nOpen the site in a browser:\n{(SITE / 'index.html').resolve().as_uri()}")


if __name__ == "__main__":
    main(os.path.expanduser(sys.argv[1]))  # noqa: PTH111
