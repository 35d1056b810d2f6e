"""Rows of the table `vectors` as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from indexer.hashing import number
from indexer.similarity.vectors import Part, Vectors
from indexer.store import binary

COLUMNS = "document_id, terms, counts, marks"
OF_DOCUMENTS = f"SELECT {COLUMNS} FROM vectors WHERE document_id = ANY(%s::integer[])"


def part_of(rows: Sequence[tuple[Any, ...]]) -> Part:
    """For one or more rows that start with `COLUMNS`."""
    ids, terms, counts, marks, *_ = zip(*rows, strict=True)
    term_ids = binary.unpacked(terms, ">i8")
    numbers, firsts = number(hashes := term_ids.values.astype(np.int64))
    small = (np.frombuffer(b"".join(cells), np.uint8) for cells in (counts, marks))
    return Part(np.array(ids, np.int32), Vectors(term_ids.offsets, numbers, *small), hashes[firsts])
