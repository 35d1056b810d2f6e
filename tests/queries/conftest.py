import json
from datetime import date, timedelta

import psycopg
import pytest

from indexer import Index
from tests.queries.brute_force import BruteForce
from tests.samples import generated, url_with


@pytest.fixture(scope="session")
def archive(admin_url, template, tmp_path_factory):
    """An index that tests only read. Its keys are integers, and its lists too short to matter."""
    records = generated(900, subjects=30)
    for number, record in enumerate(records):
        day = date(2020, 1, 1) + timedelta(number * 7 % 900)
        record |= {"id": number, "date": str(day), "desk": number % 7, "tags": ["a", number % 2]}
    folder = tmp_path_factory.mktemp("queries")
    with psycopg.connect(admin_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE queries TEMPLATE {template} STRATEGY file_copy")
        with Index(url_with(admin_url, dbname="queries")) as index:
            for name, part in ("small", records[:50]), ("large", records[50:]):
                (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, part)))
                index.run(folder / f"{name}.jsonl", language="en", neighbours=5)
            yield index
        connection.execute("DROP DATABASE queries WITH (FORCE)")


@pytest.fixture(scope="session")
def brute_force(archive):
    return BruteForce(archive)
