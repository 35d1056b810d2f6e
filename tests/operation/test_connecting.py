"""A database that cannot be used gets one line, and no line holds a password."""

import socket
from urllib.parse import quote

import pytest
from psycopg.conninfo import conninfo_to_dict

from indexer import Index
from indexer.errors import UsageError
from tests.operation.processes import complaint, ended, execute, stuck
from tests.samples import url_with


@pytest.fixture
def refusal(cli, days):
    def run(url):
        line = complaint(cli("run", days.first, "--db", url), 4)
        assert Index(url).name in line
        assert "sesame" not in line
        return line

    return run


def test_a_closed_port(refusal):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{reserved.getsockname()[1]}/archive"
        line = refusal(f"postgresql://ann:sesame@{place}")
    assert line.endswith(f"postgresql://ann@{place}: Connection refused")


def test_a_missing_socket(refusal, server_folder):
    line = refusal(f"postgresql:///archive?host={server_folder}&password=sesame")
    assert "No such file" in line


def test_a_missing_database(refusal, admin_url):
    assert 'database "absent" does not exist' in refusal(url_with(admin_url, dbname="absent"))


def test_a_role_without_rights(refusal, new_database, new_role):
    assert "permission denied for database" in refusal(url_with(new_database(), user=new_role()))


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_in_another_encoding(refusal, new_database, encoding):
    assert f"encoded in {encoding}" in refusal(new_database(f"template0 ENCODING {encoding}"))


def test_passwords_are_used_and_never_shown(refusal, own_server, days, cli):
    password = "open sesame:/@?#%&"
    rules = own_server / "data/pg_hba.conf"
    rules.write_text("local all ann scram-sha-256\n" + rules.read_text())
    admin_url = Index(own_server).db_url()
    execute(admin_url, f"CREATE ROLE ann LOGIN SUPERUSER PASSWORD '{password}'")
    place = f"/postgres?host={conninfo_to_dict(admin_url)['host']}"
    in_userinfo = f"postgresql://ann:{quote(password, safe='')}@{place}"
    in_query = f"postgresql://{place}&user=ann&password={quote(password, safe='')}"

    assert "password authentication failed" in refusal(f"postgresql://ann:sesame@{place}")
    with stuck(in_userinfo, days.second) as process:
        execute(admin_url, f"SELECT pg_terminate_backend({process.backend})")
        results = [ended(process)]
    for command in ["run"], ["db", "url"], ["db", "stop"], ["sql", "TABLE indexer.runs"]:
        results.append(cli(*command, env={"INDEXER_DB": in_query}))
    assert [result.returncode for result in results] == [4, 0, 0, 2, 0]
    with Index(own_server) as index:
        runs = str(index.sql("TABLE indexer.runs"))
    assert "ann@" in runs
    assert "sesame" not in runs + "".join(result.stdout + result.stderr for result in results)


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://ann:{}@localhost:5432/archive",
        "postgresql+psycopg://ann:{}@localhost",
        "postgresql://localhost/archive?password={}",
        "postgresql://localhost?password={}",
        "postgresql://localhost:5432?user=ann&password={}",
        "postgresql://ann@localhost/archive?sslpassword={}",
        "postgres:/ann:{}@localhost/archive",
        "host=localhost password={}",
    ],
)
def test_no_part_of_an_unescaped_password_is_shown(form):
    """Naming a database does not connect to it."""
    marks = ["", *"@/:?#&=%[], '\\ä"]
    for password in (f"sesame{a}sesame{b}sesame" for a in marks for b in marks):
        try:
            shown = repr(Index(form.format(password)))
        except UsageError as error:
            shown = str(error)
        assert "sesame" not in shown, password
