"""Ways to run a reader without an index."""

import pytest

from indexer import sources
from indexer.errors import SourceError
from indexer.sources.options import Options
from indexer.sources.records import Fingerprints


def known(records=()):
    return Fingerprints({record.fingerprint: record.key for record in records}, {}, 7)


def records(path, before=(), **options):
    """What the source yields on the night after it yielded `before`."""
    sources.check(path, Options(**options))
    return list(sources.read(path, Options(**options), known(before)))


def documents(path, **options):
    return [record.document for record in records(path, **options)]


def parsed(records):
    return [record.key for record in records if record.document]


def refusal(path, **options):
    """The one-line error, with the file's folder left out."""
    with pytest.raises(SourceError) as caught:
        records(path, **options)
    assert "\n" not in str(caught.value)
    return str(caught.value).removeprefix(f"{path.parent}/")


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
