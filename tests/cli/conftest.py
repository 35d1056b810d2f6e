import gc
import logging
import signal
from types import SimpleNamespace

import pytest

from indexer.cli import main


@pytest.fixture
def command(url, capsys, monkeypatch):
    """Runs the command line in this process, on a database of its own."""
    monkeypatch.setenv("INDEXER_DB", url)
    monkeypatch.setattr(gc, "set_threshold", lambda threshold: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    log = logging.getLogger("indexer")
    monkeypatch.setattr(log, "handlers", [])

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["indexer", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err)

    yield run
    log.setLevel(logging.NOTSET)
