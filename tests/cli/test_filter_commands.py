import json
import re
import shlex
import shutil

import pytest

from indexer import Index
from tests.samples import EXAMPLES, ROOT

PAGE = (ROOT / "docs" / "filters.md").read_text("utf-8")


@pytest.mark.german
def test_the_manuals_commands_and_statements_work(command, url, tmp_path):
    late = shutil.ignore_patterns("maar.txt", "vesuv.txt", "honig.txt")
    shutil.copytree(EXAMPLES, tmp_path / "archive", ignore=late)
    command("run", tmp_path / "archive")
    shutil.copytree(EXAMPLES, tmp_path / "archive", dirs_exist_ok=True)
    printed = {}
    for line in re.findall(r"^    indexer ([^#\n]*)", PAGE, re.MULTILINE):
        result = command(*shlex.split(line))
        assert result.code == 0, result.err
        printed[line.strip()] = result.out
    assert "de/vesuv.txt" in printed["filter matches"]
    assert "de/honig.txt" not in printed["filter matches"]
    assert "de/caldera.txt" in printed["filter preview vulkane"]
    assert "rejected" in printed["filter show vulkane"]
    assert "en/pulsar.txt" in printed["pair list"]
    assert json.loads(command("filter", "list", "--format", "json").out) == []
    assert command("filter", "show", "vulkane").code == 2
    with Index(url) as index:
        [statements] = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)
        assert index.sql(statements)
