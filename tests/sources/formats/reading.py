"""Shorthands for parsing bytes as the file of a given name."""

from indexer.sources import formats
from indexer.sources.options import Options


def outcome(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return formats.parse(formats.format_of(name), name, data, Options(**options))


def document(name, data, **options):
    result = outcome(name, data, **options)
    assert result.problem is None
    return result.document


def body(name, data):
    return document(name, data).body.decode()


def refusal(name, data):
    result = outcome(name, data)
    assert result.document is None
    assert result.lasting
    return result.problem
