"""A dump restores to a working index."""

import subprocess

import pytest

from indexer import Index
from indexer.store.server import binaries
from tests.operation.processes import execute
from tests.samples import snapshot, url_with


def test_a_restored_index_answers_and_its_next_night_is_incremental(
    built, new_database, new_role, days, tmp_path
):
    programs = binaries.find()
    if not (programs / "pg_dump").exists():
        pytest.skip("needs pg_dump")
    restored, role, dump = new_database(), new_role(), tmp_path / "index.dump"
    execute(built, f"CALL indexer.grant_read('{role}')")
    schemas = ["-n", "indexer", "-n", "indexer_private"]
    subprocess.run([programs / "pg_dump", "-Fc", "-Z0", *schemas, "-f", dump, built], check=True)
    subprocess.run([programs / "pg_restore", "-1", "-d", restored, dump], check=True)

    with Index(built) as original, Index(url_with(restored, user=role)) as guest:
        assert snapshot(guest) == days.before
        assert guest.similar("d00050") == original.similar("d00050") != []
        assert "descriptors" not in Index(restored).run().seconds
        night = days.run(restored)
        assert (night.added, night.changed, night.removed) == (40, 20, 10)
        assert snapshot(guest) == days.after
