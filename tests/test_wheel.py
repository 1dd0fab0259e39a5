"""A wheel holds all that the product needs, and works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import urlopen

import pytest

from browsing import served

ROOT = Path(__file__).parents[1]
PACKAGES = ("dashboard", "engine", "index_store", "nearsight")


def files_in(folder):
    found = (it for package in PACKAGES for it in (folder / package).rglob("*") if it.is_file())
    return {it.relative_to(folder).as_posix() for it in found if "__pycache__" not in it.parts}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in *PACKAGES, "docs", "scripts", "tests":
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pyc*"))
    for name in "pyproject.toml", "requirements.txt", "README.md":
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as built:
        yield built


def test_the_wheel_holds_the_four_packages_whole_and_nothing_else(wheel):
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == files_in(ROOT)


def test_a_read_only_installation_works_and_compiles_once(wheel, tmp_path, home):
    site, user = tmp_path / "site", tmp_path / "user"
    wheel.extractall(site)
    for package in list(site.rglob("__init__.py")):
        package.with_name("__pycache__").touch()  # Unlike permissions, this stops root too.
    own = {"PYTHONPATH": str(site), "NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(user)}

    def run(*arguments, **more):
        variables = {**os.environ, **own, "HOME": str(user), **more}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=home, env=variables, text=True)

    assert str(site) in run("-c", "import engine; print(engine.__file__)")
    run("-m", "nearsight", "demo")
    search = "-m", "nearsight", "search", "cat/cat-01.jpg", "-c", "demo", "--json"
    assert [hit["category"] for hit in json.loads(run(*search))["hits"][:3]] == ["cat"] * 3
    again = run(*search, NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in again
    assert "data saved" not in again
    with served(home, **own) as url, urlopen(url) as page:
        assert page.status == 200
