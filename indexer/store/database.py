"""Where an index lives, connections to it, and PostgreSQL's errors as ours."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from indexer.errors import DatabaseError, UsageError
from indexer.store.server import PrivateServer

Connection = psycopg.Connection[Any]

DEFAULT_FOLDER = ".indexer"
CONNECT_SECONDS = 15

_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_OTHER_ADDRESS = re.compile(r"://|\b(?:host|dbname|user|password)\s*=|:.*@")
_SECRET = re.compile(r"password|secret|scram_\w+_key")
# With no "/" before its query, libpq takes all up to an "@" in the query for the user.
_AT_IN_QUERY = re.compile(r"postgresql://[^/@]*\?\w+=[^/@]*@")
# A server that vanishes is given up after two minutes, not after the system's two hours.
_KEEPALIVES = {"keepalives_idle": 60, "keepalives_interval": 10, "keepalives_count": 6}

# Without any handler, Python would print the driver's remarks on a lost connection beside our line.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class Database:
    """A `postgresql://` URL or the folder of a private server. `name` never holds a password."""

    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        if location is None:
            location = os.environ.get("INDEXER_DB") or DEFAULT_FOLDER
        self.location = text = os.fspath(location)
        self.server: PrivateServer | None = None
        if scheme := _SCHEME.match(text):
            self._url = "postgresql://" + text[scheme.end() :]
            self.name = _without_secrets(self._url)
        elif not text or _OTHER_ADDRESS.search(text):
            raise UsageError("the database must be a postgresql:// URL or a folder")
        else:
            self.server = PrivateServer(Path(os.path.expanduser(text)))  # noqa: PTH111
            self.name = str(self.server.folder)

    def exists(self) -> bool:
        """False where connecting would first create a private server."""
        return self.server is None or self.server.exists()

    def private_server(self) -> PrivateServer:
        if self.server is None:
            raise UsageError(f"{self.name} is not a private server, so indexer leaves it alone")
        return self.server

    def connect(self, *, start: bool = True, password: str | None = None) -> Connection:
        """An autocommit connection. With `start`, a private server is created and started."""
        url = (self.server.start() if start else self.server.url) if self.server else self._url
        defaults: dict[str, Any] = {"fallback_application_name": "indexer", **_KEEPALIVES}
        if password:
            defaults["password"] = password
        if "PGCONNECT_TIMEOUT" not in os.environ:
            defaults["connect_timeout"] = CONNECT_SECONDS
        options: dict[str, Any] = defaults | conninfo_to_dict(url) | {"client_encoding": "UTF8"}
        try:
            return psycopg.connect(autocommit=True, **options)
        except psycopg.Error as error:
            cause = str(error).partition("\n")[0].rpartition("failed: ")[2].removeprefix("FATAL:")
            raise DatabaseError(f"cannot connect to {self.name}: {_one_line(cause)}") from None

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn the driver's errors into one line that names this database."""
        try:
            yield
        except psycopg.Error as error:
            cause = _one_line(error.diag.message_primary or str(error).partition("\n")[0])
            if isinstance(error, psycopg.errors.InsufficientPrivilege):
                cause += "; the role lacks a right (see docs/operation.md)"
            elif self.server and isinstance(error, psycopg.OperationalError) and not error.sqlstate:
                cause += f". {self.server.advice_on_crash()}"
            elif error.diag.message_hint:
                cause += f". {_one_line(error.diag.message_hint)}"
            raise DatabaseError(f"{self.name}: {cause}") from error


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _without_secrets(url: str) -> str:
    # A password with a bare "@" or "/" spills into other parts, so no part of a bad URL is shown.
    malformed = UsageError(
        "the database URL is malformed; write postgresql://user:password@host:port/database, "
        "with special characters percent-encoded"
    )
    try:
        parts = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except psycopg.Error, UnicodeError:
        raise malformed from None
    host, port, database = (parts.get(name, "") for name in ("host", "port", "dbname"))
    if "@" in host[1:] + database or _AT_IN_QUERY.match(url) or not re.fullmatch(r"[\d,]*", port):
        raise malformed
    authority = f"{quote(parts.pop('user'), safe='')}@" if "user" in parts else ""
    if re.fullmatch(r"[\w.-]+", host):
        authority += parts.pop("host") + (f":{parts.pop('port')}" if port else "")
    path = quote(parts.pop("dbname", ""), safe="")
    query = urlencode({n: v for n, v in parts.items() if not _SECRET.search(n)}, quote_via=quote)
    return f"postgresql://{authority}/{path}" + (f"?{query}" if query else "")
