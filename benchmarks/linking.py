"""Times `indexer link` on folders, and checks what it wrote without using its code.

python -m benchmarks.linking FOLDER... [--db URL|FOLDER]
"""

import argparse
import json
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from urllib.parse import unquote, urljoin, urlsplit

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from indexer import Index
from indexer.store.server import PrivateServer

_LINK = re.compile(rb'(?s)<a class="indexer-link" href="[^"]*">(.*?)</a>')
_BLOCK = re.compile(rb"(?s)<!-- indexer:related -->.*?<!-- /indexer:related -->")
_OURS = "a.indexer-link, .indexer-related a"
_MISPLACED = ":is(a, h1, h2, h3, h4, h5, h6, code, pre, math, .math, nav) a.indexer-link"


def faults(archive: Path, out: Path) -> Iterator[tuple[str, str]]:
    """The kind and the file of each."""
    for name, data in _contents(out):
        if name.lower().endswith((".md", ".markdown")):  # Its links do not show whose they are.
            if _unlinked(data) != _unlinked((archive / name).read_bytes()):
                yield "renders otherwise", name
            continue
        if _LINK.sub(rb"\1", _BLOCK.sub(b"", data)) != (archive / name).read_bytes():
            yield "bytes differ", name
        if b'class="indexer-' not in data:
            continue
        page, base = LexborHTMLParser(data), (out / name).as_uri()
        for node in page.css("base[href]")[:1]:
            base = urljoin(base, node.attrs.sget("href"))
        every = Counter(_resolved(base, a.attrs.sget("href")) for a in page.css("a[href]"))
        for link in page.css(_OURS):
            target = _resolved(base, link.attrs.sget("href"))
            if not Path(target).is_file() or Path(target) == out / name:
                yield "does not resolve", name
            if every[target] > 1:
                yield "linked twice", name
        if page.css(_MISPLACED) or len(page.css("a.indexer-link")) != len(_LINK.findall(data)):
            yield "misplaced", name


def _unlinked(markdown: bytes) -> list[str]:
    markup = MarkdownIt().enable("table").render(_BLOCK.sub(b"", markdown).decode(errors="replace"))
    return re.sub("</?a( [^>]*)?>", "", markup).split()


def _resolved(base: str, href: str) -> str:
    address = urlsplit(urljoin(base, href))
    return unquote(address.path) if address.scheme == "file" else href


def _contents(folder: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name != ".indexer-output":
            yield str(path.relative_to(folder)), path.read_bytes()


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def measure(index: Index, archive: Path, scratch: Path) -> bool:
    index.run(archive, collection=str(archive))
    out, again = scratch / "out", scratch / "again"
    started, cpu = perf_counter(), _cpu_seconds()
    counts = index.link(archive, out, related=True)
    seconds, cpu = perf_counter() - started, _cpu_seconds() - cpu
    found = list(faults(archive, out))
    index.link(out, again, related=True, collection=str(archive))
    second = dict(_contents(again))
    found += [("changed by a second pass", n) for n, data in _contents(out) if second[n] != data]
    pages = [*archive.rglob("*.htm*"), *archive.rglob("*.md")]
    megabytes = sum(path.stat().st_size for path in pages) / 1e6
    print(f"{archive}: {megabytes:.0f} MB of pages, {json.dumps(counts)}")
    print(
        f"  {seconds:.1f} s ({cpu:.1f} s of CPU), {counts['pages'] / seconds:,.0f} pages a second"
    )
    print(f"  {len(found)} faults", *(f"\n    {kind}: {name}" for kind, name in found[:10]))
    return not found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--db", help="keep the index here; default: a private server for each")
    arguments = parser.parse_args()
    results = []
    for folder in arguments.folders:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()
            scratch.chmod(0o755)  # Under root the server runs as another user.
            if not arguments.db:
                stack.callback(PrivateServer(scratch / "index").stop)
            index = stack.enter_context(Index(arguments.db or scratch / "index"))
            results.append(measure(index, folder.resolve(), scratch))
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
