"""An archive on two days, and indexes that hold the first."""

import json
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from indexer import Index
from tests import servers
from tests.operation.processes import execute
from tests.samples import generated, snapshot, url_with

EXACT = ("documents", "postings", "edges")


@dataclass
class Days:
    """Two versions of the collection `archive`, and the views after an undisturbed run on each."""

    first: Path
    second: Path
    before: dict
    after: dict
    fresh: dict  # Of the second day alone.

    def run(self, db):
        with Index(db) as index:
            return index.run(self.second, collection="archive")

    def assert_recovery(self, db, *errors):
        """The first day is whole, the second follows, and `runs` lists the failures between."""
        with Index(db) as index:
            assert snapshot(index) == self.before
            self.run(db)
            assert snapshot(index) == self.after
            assert snapshot(index, *EXACT) == {view: self.fresh[view] for view in EXACT}
            runs = index.sql("SELECT status, error FROM indexer.runs ORDER BY id")
        assert [run["status"] for run in runs] == [
            "finished",
            *["failed"] * len(errors),
            "finished",
        ]
        for run, error in zip(runs[1:-1], errors, strict=True):
            assert error in run["error"]


@pytest.fixture(scope="session")
def days(admin_url, english, tmp_path_factory):
    first = generated(120)
    second = first[10:100] + generated(60, seed=1, first=100)
    paths = [tmp_path_factory.mktemp("day") / "archive.jsonl" for _ in range(2)]
    for path, records in zip(paths, (first, second), strict=True):
        path.write_text("".join(json.dumps(r | {"language": "en"}) + "\n" for r in records))

    def build(name, origin, source):
        execute(admin_url, f"CREATE DATABASE {name} TEMPLATE {origin} STRATEGY file_copy")
        with Index(url_with(admin_url, dbname=name)) as index:
            index.run(source, collection="archive")
            return snapshot(index)

    before = build("first_day", english, paths[0])
    after = build("second_day", "first_day", paths[1])
    assert all(before[view] and before[view] != after[view] for view in before)
    return Days(*paths, before, after, build("second_day_alone", english, paths[1]))


@pytest.fixture
def built(days, new_database):
    """The URL of an index of the first day."""
    return new_database("first_day")


@pytest.fixture(scope="session")
def stopped_server(days):
    """The folder of a private server with an index of the first day, for tests to copy."""

    def fill(url):
        with Index(url) as index:
            index.run(days.first)

    return servers.prepared("first_day", fill)


@pytest.fixture
def own_server(stopped_server, server_folder):
    return shutil.copytree(stopped_server, server_folder)


@pytest.fixture
def new_role(admin_url):
    """Makes a role that may log in. Its name needs quoting."""

    def make():
        name = f"Role-{uuid.uuid4().hex[:8]}"
        execute(admin_url, f'CREATE ROLE "{name}" LOGIN')
        return name

    return make
