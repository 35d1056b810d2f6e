"""A mailbox as a stream of named messages.

The standard `mailbox` opens the file for writing, and splits at any line that starts with "From ".
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from xxhash import xxh3_64_hexdigest

from indexer.sources.formats.content import UnreadableError

_SEPARATOR = re.compile(rb"From (?:.{1,300} \d\d?:\d\d.{0,40}|-? ?)\r?\n")
_ID = re.compile(rb"^message-id:\s*<?([!-;=?-~]{1,500})", re.IGNORECASE | re.MULTILINE)
_LASTING_HEADER = re.compile(rb"^(?:from|to|date|subject):.*", re.IGNORECASE | re.MULTILINE)


def messages(file: BinaryIO, limit: int) -> Iterator[tuple[str, bytes]]:
    """Each message under its id, or else a hash. One above the limit is cut off just past it."""
    seen: Counter[str] = Counter()
    for message in _split(file, limit):
        head, _, body = message.partition(b"\n\n")
        if found := _ID.search(head):
            name = found[1].decode()
        else:  # Mail programs rewrite other headers, as when a message is marked as read.
            name = xxh3_64_hexdigest(b"".join(_LASTING_HEADER.findall(head)) + body)
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})", message


def _split(file: BinaryIO, limit: int) -> Iterator[bytes]:
    message: bytearray | None = None
    for line in iter(partial(file.readline, 1 << 20), b""):
        if message is None:
            line = line.removeprefix(b"\xef\xbb\xbf")
        if line.startswith(b"From ") and _SEPARATOR.fullmatch(line):
            if message:
                yield _restored(message, limit)
            message = bytearray()
        elif message is not None:
            if len(message) <= limit:
                message += line
        elif line.strip():
            raise UnreadableError('not a mailbox: it does not begin with a "From " line')
    if message:
        yield _restored(message, limit)


def _restored(message: bytearray, limit: int) -> bytes:
    if len(message) > limit:
        return bytes(message)
    return bytes(message).replace(b"\r\n", b"\n").replace(b"\n>From ", b"\nFrom ").rstrip(b"\n")
