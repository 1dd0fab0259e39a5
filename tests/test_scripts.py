"""`scripts/run` and its installing, with stand-ins for Python, pip and the command."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the scripts need a POSIX shell")

ROOT = Path(__file__).parents[1]
STAND_INS = {
    "python3": """
        lib=$(dirname "$0")/../lib
        case $* in
            *"-m venv"*) rm -rf "$4"; mkdir -p "$4/lib"; cp -R "$(dirname "$0")" "$4/bin"
                cp "$0" "$4/bin/python"; echo venv;;
            *uninstall*) rm -rf "$lib"/faiss_*;;
            *--editable*) mkdir -p "$lib/faiss_cpu-1.dist-info"; echo install;;
            *faiss-gpu*) mkdir "$lib/faiss_gpu-1.dist-info";;
            *install*onnxruntime-gpu*) touch "$lib/../onnxruntime-gpu";;
            *" show "*) exit 1;;
            *torch*) echo torch;;
            *name_for*) echo named;;
            -V) echo "${0##*/}";;
        esac""",
    "nearsight": 'echo "$@"',
    "nvidia-smi": 'echo "$CARD"',
    "uname": "echo Linux x86_64",
}


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "tools").mkdir()
    for name, text in STAND_INS.items():
        (tmp_path / "tools" / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / "tools" / name).chmod(0o755)
    shutil.copytree(ROOT / "scripts", tmp_path / "a clone/scripts")
    for name in "pyproject.toml", "requirements.txt":
        shutil.copy(ROOT / name, tmp_path / "a clone")
    return tmp_path / "a clone"


def run(clone, *arguments, **variables):
    """The lines that the stand-ins print, or the message if the script fails."""
    path = f"{clone.parent / 'tools'}:{os.environ['PATH']}"
    done = subprocess.run(
        [clone / "scripts/run", *arguments],
        cwd=clone.parent,
        env={"PATH": path, **variables},
        capture_output=True,
        text=True,
    )
    return done.stderr if done.returncode else done.stdout.splitlines()


def test_it_installs_once_and_again_after_a_change_or_a_move(clone):
    serve = "serve --collection=demo"
    assert run(clone) == ["venv", "install", serve]
    assert run(clone) == [serve]
    (clone / "requirements.txt").write_text("faiss-cpu")
    assert run(clone) == ["install", serve]
    assert run(clone.rename(clone.with_name("moved"))) == ["venv", "install", serve]


def test_asking_for_another_python_makes_the_environment_again(clone):
    run(clone)
    assert run(clone, PYTHON="python3")[0] == "venv"


def test_faiss_gpu_alone_is_kept_once_a_card_was_seen(clone):
    def packages():
        return [it.name for it in clone.glob(".venv/lib/*")]

    run(clone)
    assert packages() == ["faiss_cpu-1.dist-info"]
    run(clone, CARD="GPU 0")
    assert packages() == ["faiss_gpu-1.dist-info"]
    assert "install" not in run(clone, CARD="GPU 0")
    (clone / ".venv/lib/faiss_cpu-1.dist-info").mkdir()  # As `pip install .` would.
    run(clone, CARD="GPU 0")
    assert packages() == ["faiss_gpu-1.dist-info"]
    run(clone, "--semantic")
    assert packages() == ["faiss_gpu-1.dist-info"]


def test_the_models_gpu_runtime_is_installed_only_beside_a_card(clone):
    run(clone)
    assert not (clone / ".venv/onnxruntime-gpu").exists()
    run(clone, CARD="GPU 0")
    assert (clone / ".venv/onnxruntime-gpu").exists()


@pytest.mark.parametrize(
    ("arguments", "commands"),
    [
        (
            ["a clone", "--port", "1"],
            [
                "index --no-keypoints --collection=named --probes perceptual -- a clone",
                "serve --collection=named --port 1",
            ],
        ),
        (
            ["-c", "mine", "a clone", "--semantic"],
            [
                "index --no-keypoints --collection=mine --probes semantic -- a clone",
                "serve --collection=mine",
            ],
        ),
        (
            ["--subject"],
            ["index --no-keypoints --collection=demo --probes subject", "serve --collection=demo"],
        ),
        (["--allow-host", "a.test"], ["serve --collection=demo --allow-host a.test"]),
        (["--collection=mine"], ["serve --collection=mine"]),
    ],
)
def test_the_arguments_choose_what_is_indexed_and_opened(clone, arguments, commands):
    assert run(clone, *arguments) == ["venv", "install", *commands]


def test_mistakes_are_named_before_anything_is_installed(clone):
    assert "no folder or file at gone" in run(clone, "gone")
    assert "Give one folder" in run(clone, "a", "clone")
    assert "PYTHON is false" in run(clone, PYTHON="false")
    assert not (clone / ".venv").exists()
