"""Which files of the archive are copied."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from indexer.errors import SourceError
from indexer.markers import OUTPUT_MARKER
from indexer.sources.walk import OURS, Patterns, key_of

HIDDEN = "hidden; to copy it, pass --exclude with ! before its name"

# Hidden files hold history and secrets, apart from those that steer servers and generators.
_HIDDEN = (".*", "~$*", "__MACOSX", "!.htaccess", "!.nojekyll", "!.well-known", "!.pages")


def unreadable(path: Path, error: OSError) -> SourceError:
    return SourceError(f"{path}: cannot be read: {error.strerror}; mend that, or pass --exclude")


def listing(
    archive: Path, out: Path, exclude: Sequence[str], follow_links: bool
) -> tuple[list[str], dict[str, list[str]]]:
    """The paths below `archive`, sorted, and those that are left out unasked, by cause.

    A symbolic link stands for what it leads to. Both folders are given without links.
    """
    hidden, unwanted = Patterns(_HIDDEN), Patterns(exclude)
    paths: list[str] = []
    left_out: dict[str, list[str]] = defaultdict(list)
    folders = [("", False)]
    while folders:
        prefix, is_linked = folders.pop()
        try:
            entries = list(os.scandir(archive / prefix))
        except OSError as error:
            raise unreadable(archive / prefix, error) from None
        if prefix and any(entry.name in OURS for entry in entries):
            continue
        for entry in entries:
            path, is_link = prefix + entry.name, entry.is_symlink()
            real = Path(os.path.realpath(entry)) if is_link else None
            is_folder = os.path.isdir(entry) if is_link else entry.is_dir()  # noqa: PTH112
            is_hidden = entry.name[0] in ".~_" and hidden.match(path, is_folder, False)
            if entry.name.startswith(OURS) or (
                (is_folder or is_link) and Path(os.path.realpath(entry)).is_relative_to(out)
            ):
                continue
            if unwanted.match(key_of(path), is_folder, is_hidden):
                if is_hidden:
                    left_out[HIDDEN].append(path)
            elif real and not (follow_links or real.is_relative_to(archive)):
                left_out["leads out of the archive; to copy it, pass --follow-links"].append(path)
            elif real and is_folder and (is_linked or Path(entry).parent.is_relative_to(real)):
                left_out["a link to a folder above it, or within a linked one"].append(path)
            elif is_folder:
                folders.append((f"{path}/", is_linked or is_link))
            elif os.path.isfile(entry) if is_link else entry.is_file():  # noqa: PTH113
                paths.append(path)
            else:
                left_out["not a regular file, or a link to none"].append(path)
    return sorted(paths), left_out


def holds_users_files(folder: Path) -> bool:
    return folder.is_dir() and any(folder.iterdir()) and not (folder / OUTPUT_MARKER).exists()
