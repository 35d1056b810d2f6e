"""The product as a user gets it: from a wheel, and through `make run`'s tour."""

import os
import subprocess
import sys
import sysconfig
import venv

from tests.samples import EXAMPLES, ROOT, generated


def output(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_a_wheel_migrates_and_runs_outside_the_checkout(tmp_path, new_database):
    # `build` makes the wheel from the source distribution, so this covers both.
    output(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    [wheel], [packages] = tmp_path.glob("*.whl"), home.glob("lib/*/site-packages")
    python = home / "bin/python"
    output(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel)
    # The dependencies, but not the checkout: a folder named here has its own .pth files ignored.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    options = {"cwd": tmp_path, "env": {"INDEXER_DB": new_database(), "PATH": os.defpath}}
    assert str(packages) in output(python, "-c", "import indexer; print(indexer)", **options)
    assert "30 added" in output(home / "bin/indexer", "run", EXAMPLES / "en", **options)
    assert "supernova" in output(home / "bin/indexer", "similar", "neutron-star.txt", **options)


def test_the_tour_shows_the_example_and_then_keeps_it_out_of_a_real_archive(
    index, url, write_jsonl, tmp_path
):
    def tour(archive):
        environment = os.environ | {"INDEXER_DB": url}
        return output(
            sys.executable, ROOT / "examples/tour.py", archive, env=environment, cwd=tmp_path
        )

    shown = tour(EXAMPLES)
    assert all(part in shown for part in ("60 added", "shared_terms", "Sauerteig", "Try next"))
    assert shown.splitlines()[-1] == (tmp_path / "site/index.html").as_uri()
    assert "d000" in tour(write_jsonl(generated(20)))
    assert len(list(tmp_path.glob("site/documents/*/*.html"))) == 20
    assert [row["name"] for row in index.collections()] == ["archive"]
