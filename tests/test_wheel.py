"""A wheel holds all that the product needs, and works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import urlopen

from browsing import served

ROOT = Path(__file__).parents[1]
PACKAGES = ("dashboard", "engine", "index_store", "nearsight")


def test_the_wheel_runs_the_demo_a_search_and_the_dashboard(tmp_path, home):
    source, site = tmp_path / "source", tmp_path / "site"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pyc*"))
    needed = {it.relative_to(source).as_posix() for it in source.rglob("*") if it.is_file()}
    for name in "pyproject.toml", "requirements.txt", "README.md":
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert needed - set(wheel.namelist()) == set()
        wheel.extractall(site)

    def run(*arguments):
        variables = {**os.environ, "PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, *arguments], cwd=home, env=variables)

    assert str(site) in run("-c", "import engine; print(engine.__file__)").decode()
    run("-m", "nearsight", "demo")
    found = json.loads(run("-m", "nearsight", "search", "cat/cat-01.jpg", "-c", "demo", "--json"))
    assert [hit["category"] for hit in found["hits"][:3]] == ["cat"] * 3
    with served(home, PYTHONPATH=str(site)) as url, urlopen(url) as page:
        assert page.status == 200
