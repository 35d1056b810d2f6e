"""Which files below a folder belong to it, and their keys."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path

from indexer.errors import SourceError
from indexer.sources.options import Options
from indexer.sources.records import Problem

OUTPUT_MARKER = ".indexer-output"
_OURS = (OUTPUT_MARKER, "indexer.lock")  # The second marks a private server's folder.
_HIDDEN = (".", "~$", "__MACOSX")  # Word leaves "~$name.docx" beside an open file.


class Patterns:
    """Patterns as in .gitignore, but in any letter case."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._rules = []
        for pattern in reversed(patterns):
            from wcmatch import glob

            plain = unicodedata.normalize("NFC", pattern).removeprefix("!").rstrip("/")
            path = plain.removeprefix("./").lstrip("/") if "/" in plain else f"**/{plain}"
            matcher = glob.compile(path, flags=glob.GLOBSTAR | glob.IGNORECASE | glob.DOTGLOB)
            self._rules.append((matcher, pattern.endswith("/"), not pattern.startswith("!")))

    def match(self, key: str, is_folder: bool, otherwise: bool) -> bool:
        for matcher, folders_only, verdict in self._rules:
            if (is_folder or not folders_only) and matcher.match(key):
                return verdict
        return otherwise


def key_of(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="backslashreplace"))


def walk(
    root: Path, options: Options, skipped: Counter[str]
) -> Iterator[tuple[str, str] | Problem]:
    """The key and path of each file, in order of names, and the subfolders that cannot be read."""
    include, exclude = Patterns(options.include), Patterns(options.exclude)
    real_root = root.resolve()
    visited = set()
    folders = [("", str(root), not options.include)]
    while folders:
        prefix, folder, all_included = folders.pop()
        if (real := os.path.realpath(folder)) in visited:
            continue
        visited.add(real)
        try:
            if prefix and any(os.path.lexists(f"{folder}/{name}") for name in _OURS):
                continue
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in sorted(listing, key=attrgetter("name"))}
        except OSError as error:
            if not prefix:
                raise SourceError(f"{root}: cannot be read: {error.strerror}") from None
            yield Problem(prefix, f"cannot be read: {error.strerror}")
            continue
        below, taken = [], set(entries)
        for name, entry in entries.items():
            if name.startswith(_HIDDEN):
                continue
            if (plain := key_of(name)) != name:
                while plain in taken:  # Two names that differ only in how an accent is encoded.
                    plain = f"~{plain}"
                taken.add(plain)
            key, is_link = prefix + plain, entry.is_symlink()
            is_folder = os.path.isdir(entry) if is_link else entry.is_dir()  # noqa: PTH112
            included = include.match(key, is_folder, all_included)
            if exclude.match(key, is_folder, False) or not (included or is_folder):
                continue
            if is_link:
                inside = Path(os.path.realpath(entry)).is_relative_to(real_root)
                if not (inside or options.follow_links):
                    skipped["linked from outside"] += 1
                    continue
                if inside and is_folder:  # It is read under its own name.
                    continue
                # A link to an unmounted disk must not look like an emptied folder.
                is_folder |= not (inside or "." in name or Path(entry).exists())
            if is_folder:
                below.append((f"{key}/", entry.path, included))
            else:
                yield key, entry.path
        folders += reversed(below)
