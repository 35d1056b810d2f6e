"""One real PostgreSQL server per test process, and a database per test, cloned from a template."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from indexer import Index
from indexer.store.server import PrivateServer
from tests.samples import url_with

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

_numbers = itertools.count()


@pytest.fixture(scope="session", autouse=True)
def no_ambient_database():
    """A developer's own settings must not send a test to their database."""
    for name in list(os.environ):
        if name.startswith(("INDEXER_", "PG")):
            del os.environ[name]


def _server_folder():
    # Under root the server runs as another user, who must be able to pass through.
    parent = Path(tempfile.mkdtemp(prefix="indexer-test-"))
    parent.chmod(0o755)
    yield parent / "index"
    PrivateServer(parent / "index").stop()
    shutil.rmtree(parent)


server_folder = pytest.fixture(_server_folder, name="server_folder")
_shared_folder = pytest.fixture(_server_folder, name="_shared_folder", scope="session")


@pytest.fixture(scope="session")
def admin_url(_shared_folder):
    url = PrivateServer(_shared_folder).start()
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET fsync = off")
        connection.execute("SELECT pg_reload_conf()")
    return url


@pytest.fixture(scope="session")
def template(admin_url, tmp_path_factory):
    """The name of a database with an empty index that holds the German and English lexicons."""
    with psycopg.connect(admin_url, autocommit=True) as connection:
        connection.execute("CREATE DATABASE with_lexicons")
    source = tmp_path_factory.mktemp("template") / "seed.jsonl"
    source.touch()
    with Index(url_with(admin_url, dbname="with_lexicons")) as index:
        for language in "de", "en":
            index.run(source, language=language)
        index.remove(collection="seed", everything=True)
        index.sql("TRUNCATE indexer_private.runs RESTART IDENTITY")
    return "with_lexicons"


@pytest.fixture
def new_database(admin_url):
    """Makes a database, by default one without an index, and returns its URL."""
    names = []
    with psycopg.connect(admin_url, autocommit=True) as connection:

        def make(template="template0"):
            names.append(f"test_{next(_numbers)}")
            connection.execute(
                f"CREATE DATABASE {names[-1]} TEMPLATE {template} STRATEGY file_copy"
            )
            return url_with(admin_url, dbname=names[-1])

        yield make
        for name in names:
            connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@pytest.fixture
def url(new_database, template):
    return new_database(template)


@pytest.fixture
def index(url):
    with Index(url) as index:
        yield index


@pytest.fixture
def write_jsonl(tmp_path):
    def write(records, name="archive.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return path

    return write


@pytest.fixture
def cli(tmp_path):
    """Runs the command line as a process."""

    def run(*arguments, env=None, **options):
        return subprocess.run(
            [sys.executable, "-m", "indexer", *map(str, arguments)],
            **{"capture_output": True, "text": True, "cwd": tmp_path, "timeout": 120} | options,
            env=os.environ | (env or {}),
        )

    return run
