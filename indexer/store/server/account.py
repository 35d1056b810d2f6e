"""The account that the private server runs under: the caller's own, unless the caller is root.

PostgreSQL refuses to run as root. Whoever shares the server's account can read its files and
connect as superuser, so root gets an account for this purpose alone, not `nobody` or `postgres`.
"""

import logging
import os
import pwd
import stat
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from indexer.errors import DatabaseError

SERVICE_ACCOUNT = "indexer-db"
SERVICE_HOME = Path("/var/lib/indexer")

# Nothing is inherited, so PG* variables, the locale and cron's bare environment change nothing.
ENVIRONMENT = {"PATH": "/usr/bin:/bin:/usr/sbin:/sbin", "LC_ALL": "C"}


def is_root() -> bool:
    return os.geteuid() == 0


def server_account() -> pwd.struct_passwd:
    """The server's account. For root it is added to the system on first use."""
    with suppress(KeyError):
        return pwd.getpwnam(SERVICE_ACCOUNT) if is_root() else pwd.getpwuid(os.geteuid())
    if not is_root():
        raise DatabaseError(
            f"User id {os.geteuid()} has no name, which PostgreSQL needs. Add it to /etc/passwd."
        )
    command = f"useradd -r -U -M -d /nonexistent -s /bin/false {SERVICE_ACCOUNT}"
    added = subprocess.run(command, shell=True, env=ENVIRONMENT, capture_output=True, text=True)
    try:
        account = pwd.getpwnam(SERVICE_ACCOUNT)  # A concurrent command may have added it instead.
    except KeyError:
        raise DatabaseError(
            f"Cannot add the account {SERVICE_ACCOUNT} for PostgreSQL, which refuses root "
            f"({' '.join(added.stderr.split())}). Add it yourself, or run as an ordinary user."
        ) from None
    logging.getLogger("indexer").warning(
        "PostgreSQL refuses root, so it runs under the new system account %s.", SERVICE_ACCOUNT
    )
    return account


def run(
    *command: str | Path, cwd: Path = Path("/"), inherit: Sequence[int] = ()
) -> subprocess.CompletedProcess[str]:
    """Run a program under the server's account, out of reach of the terminal's signals."""
    account = server_account() if is_root() else None
    return subprocess.run(
        command,
        cwd=cwd,
        env=ENVIRONMENT,
        user=account.pw_uid if account else None,
        group=account.pw_gid if account else None,
        extra_groups=[] if account else None,
        umask=0o077,
        start_new_session=True,
        pass_fds=inherit,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )


def can_reach(path: Path) -> bool:
    """Whether the server's account may enter this folder or execute this file."""
    if not is_root():
        return os.access(path, os.X_OK)
    path = path.resolve()
    return all(step.stat().st_mode & stat.S_IXOTH for step in (path, *path.parents))


def hand_over(tree: Path) -> None:
    """Give a tree to the server's account. The top goes last, so a broken-off call is redone."""
    account = server_account()
    if is_root() and tree.lstat().st_uid != account.pw_uid:
        for _, folders, files, parent in os.fwalk(tree, topdown=False):
            for name in folders + files:
                os.chown(name, account.pw_uid, account.pw_gid, dir_fd=parent, follow_symlinks=False)
        os.lchown(tree, account.pw_uid, account.pw_gid)


def service_folder(name: str) -> Path:
    """A folder of root's that the service account can pass through, wherever the project lies."""
    for folder in (SERVICE_HOME, SERVICE_HOME / name):
        with suppress(FileExistsError):
            folder.mkdir()
            folder.chmod(0o755)  # Only ever a folder made just now, against a strict umask.
    if not can_reach(folder):
        raise DatabaseError(
            f"The account {SERVICE_ACCOUNT} cannot enter {folder}. "
            "Let other accounts pass through to it, or run as an ordinary user."
        )
    return folder
