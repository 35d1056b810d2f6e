"""Migrations, by `indexer db upgrade` and by Alembic's own command."""

from indexer import Index
from indexer.store.versions import FORMAT
from tests.operation.processes import complaint, ended, execute, stages, started, stepping
from tests.samples import snapshot


def alembic(url, *arguments):
    with started("-m", "alembic", "-x", f"db={url}", *arguments) as process:
        return ended(process)


def stored_format(url):
    with Index(url) as index:
        return int(index.sql("TABLE indexer.format")[0]["version"])


def test_db_upgrade(new_database, cli):
    url = new_database()
    assert "is now up to date" in cli("db", "upgrade", "--db", url).stdout
    assert stored_format(url) == FORMAT
    assert "was already up to date" in cli("db", "upgrade", "--db", url).stdout


def test_alembic_upgrade_head(new_database):
    url = new_database()
    result = alembic(url, "upgrade", "head")
    assert result.returncode == 0, result.stdout + result.stderr
    assert stored_format(url) == FORMAT
    assert "No new upgrade operations" in alembic(url, "check").stdout


def test_a_failed_migration_leaves_nothing_behind(new_database, cli):
    url = new_database()
    execute(url, "CREATE SCHEMA indexer; CREATE TABLE indexer.links ()")
    assert '"links" already exists' in complaint(cli("db", "upgrade", "--db", url), 4)
    with Index(url) as index:
        assert index.sql("SELECT to_regnamespace('indexer_private') AS s") == [{"s": None}]
        index.sql("DROP TABLE indexer.links")
        assert index.db_upgrade()


def test_no_migration_starts_under_a_run(built, days, cli):
    with stepping(built, days.second) as process:
        assert "documents" in stages(process)
        assert "another run" in complaint(cli("db", "upgrade", "--db", built), 5)
        result = alembic(built, "upgrade", "head")
    assert result.returncode != 0
    assert "another run" in result.stdout
    assert "Traceback" not in result.stderr


def test_a_newer_database_is_refused(built, days, cli):
    execute(built, f"UPDATE indexer_private.alembic_version SET version_num = '{FORMAT + 1:04}'")
    with Index(built) as index:
        for command in ["run", days.second], ["similar", "d00050"], ["db", "upgrade"]:
            line = complaint(cli(*command, "--db", built), 4)
            assert index.name in line
            assert "install a newer indexer" in line
        assert snapshot(index) == days.before
        assert len(index.sql("TABLE indexer.runs")) == 1
