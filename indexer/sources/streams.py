"""The bytes of a record file or of stdin, unpacked on the way."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import file_digest
from pathlib import Path
from typing import Any

from xxhash import xxh3_64

from indexer import request
from indexer.errors import SourceError

STDIN = Path(request.STDIN)

_UNPACKERS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ": lzma.open,
    rb"BZh\d(1AY|\x17rE)": bz2.open,
}


def name(path: Path) -> str:
    return "stdin" if path == STDIN else str(path)


def digest(path: Path) -> str:
    with _reporting(path), path.open("rb") as file:
        return file_digest(file, xxh3_64).hexdigest()


@contextmanager
def unpacked(path: Path, buffer_bytes: int = 1 << 20) -> Iterator[io.BufferedReader]:
    """A first `peek` shows `buffer_bytes`, or all there is."""
    with _reporting(path), ExitStack() as stack:
        packed: Any = sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
        file = io.BufferedReader(packed, buffer_bytes)
        head = file.peek()
        for signature, unpack in _UNPACKERS.items():
            if re.match(signature, head):
                file = io.BufferedReader(unpack(file), buffer_bytes)
        yield file


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SourceError(f"{name(path)}: cannot be read: {cause}") from None
