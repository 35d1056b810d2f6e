"""One real PostgreSQL server per test process, and a database per test, cloned from a template."""

import gc
import itertools
import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from indexer import Index
from indexer.store.server import PrivateServer
from tests import servers
from tests.operation.processes import execute
from tests.samples import EXAMPLES, url_with

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ENGLISH, BILINGUAL = "with_english", "with_lexicons"
_numbers = itertools.count()


def pytest_configure(config):
    if not hasattr(config, "workerinput"):  # The workers of pytest-xdist inherit it.
        stack = ExitStack()
        stack.enter_context(servers.home())
        config.add_cleanup(stack.close)


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk through all the imported libraries.


@pytest.fixture(scope="session", autouse=True)
def no_ambient_database():
    """A developer's own settings must not send a test to their database."""
    for name in list(os.environ):
        if name.startswith(("INDEXER_", "PG")):
            del os.environ[name]


@pytest.fixture
def server_folder():
    with servers.place() as parent:
        yield parent / "index"


@pytest.fixture(scope="session")
def admin_url(tmp_path_factory):
    source = tmp_path_factory.mktemp("template") / "seed.jsonl"
    source.touch()

    def fill(url):
        def copy(origin, name):
            execute(url, f"CREATE DATABASE {name} TEMPLATE {origin} STRATEGY file_copy")
            return Index(url_with(url, dbname=name))

        for origin, name, language in ("template0", ENGLISH, "en"), (ENGLISH, BILINGUAL, "de"):
            with copy(origin, name) as index:
                index.run(source, language=language)
                index.remove(collection="seed", everything=True)
                index.sql("TRUNCATE indexer_private.runs RESTART IDENTITY")
        # A first run fills Numba's cache, or each process would compile the same kernels.
        with copy(ENGLISH, "warm_up") as index:
            index.run(EXAMPLES / "en")
        execute(url, "DROP DATABASE warm_up WITH (FORCE)")

    with servers.place() as parent:
        folder = shutil.copytree(servers.prepared("lexicons", fill), parent / "index")
        url = PrivateServer(folder).start()
        execute(url, "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")
        yield url


@pytest.fixture(scope="session")
def template(admin_url):
    """The name of a database with an empty index that holds the German and English lexicons."""
    return BILINGUAL


@pytest.fixture(scope="session")
def english(admin_url):
    """The same with the English lexicon alone, which leaves a third as much to clone."""
    return ENGLISH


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
def url(new_database, request):
    return new_database(BILINGUAL if request.node.get_closest_marker("german") else ENGLISH)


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
