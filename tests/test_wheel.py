"""A wheel holds all that the product needs, and works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path
from urllib.request import urlopen

import pytest

from browsing import served

ROOT = Path(__file__).parents[1]
INSTALLED_INSIDE = ("dashboard", "engine", "index_store")


def installed_files():
    """Where each of the product's files belongs in an installation."""
    places = {"nearsight": "nearsight", **{it: f"nearsight/{it}" for it in INSTALLED_INSIDE}}
    return {
        f"{place}/{file.relative_to(ROOT / folder).as_posix()}"
        for folder, place in places.items()
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }


def clone(source, links=True):
    """Without `links`, they are files that hold their target, as Git for Windows leaves them."""
    for folder in "nearsight", *INSTALLED_INSIDE, "docs", "scripts", "tests":
        ignore = shutil.ignore_patterns("__pyc*")
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=ignore)
    for name in "pyproject.toml", "requirements.txt", "README.md":
        shutil.copy(ROOT / name, source)
    for name in () if links else INSTALLED_INSIDE:
        (source / "nearsight" / name).unlink()
        (source / "nearsight" / name).write_text(f"../{name}")
    return source


def build(source, kind):
    code = f"from setuptools.build_meta import build_{kind}; build_{kind}('dist')"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True, capture_output=True)
    return next(source.glob("dist/*"))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    with zipfile.ZipFile(build(clone(tmp_path_factory.mktemp("source")), "wheel")) as built:
        yield built


@pytest.mark.parametrize("route", ["a clone", "a clone without links", "an sdist"])
def test_a_wheel_holds_the_one_package_whole_and_nothing_else(route, tmp_path):
    source = clone(tmp_path / "clone", links=route != "a clone without links")
    if route == "an sdist":
        with tarfile.open(build(source, "sdist")) as sdist:
            sdist.extractall(tmp_path / "sdist", filter="data")
        [source] = (tmp_path / "sdist").iterdir()
    with zipfile.ZipFile(build(source, "wheel")) as built:
        assert {it for it in built.namelist() if ".dist-info/" not in it} == installed_files()


def test_an_editable_install_of_a_clone_without_links_finds_the_folders(tmp_path):
    source = clone(tmp_path / "clone", links=False)
    with zipfile.ZipFile(build(source, "editable")) as built:
        built.extractall(tmp_path / "site")
    # -S keeps this environment's own installation out, so its libraries are added by hand.
    code = (
        f"import site, sys; site.addsitedir({str(tmp_path / 'site')!r}); "
        f"sys.path.append({sysconfig.get_path('purelib')!r}); "
        "import nearsight.engine.kernels as kernels; print(kernels.__file__)"
    )
    found = subprocess.check_output([sys.executable, "-ISc", code], cwd=tmp_path, text=True)
    assert Path(found.strip()) == source / "engine/kernels/__init__.py"


def test_it_imports_beside_a_users_own_modules_of_the_same_names(tmp_path):
    for name in INSTALLED_INSIDE:
        (tmp_path / f"{name}.py").write_text("OWNER = 'the user'")
    code = "import engine, nearsight as ns; ns.Collection, ns.serve; print(engine.OWNER)"
    found = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert found == "the user\n"


@pytest.mark.long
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

    assert str(site) in run("-c", "import nearsight.engine as it; print(it.__file__)")
    run("-m", "nearsight", "demo")
    search = "-m", "nearsight", "search", "cat/cat-01.jpg", "-c", "demo", "--json"
    assert [hit["category"] for hit in json.loads(run(*search))["hits"][:3]] == ["cat"] * 3
    again = run(*search, NUMBA_DEBUG_CACHE="1")
    assert "data loaded" in again
    assert "data saved" not in again
    with served(home, **own) as url, urlopen(url) as page:
        assert page.status == 200
