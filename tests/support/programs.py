"""Run a program in a new process, for what one test cannot undo or survive."""

import os
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

needs_model = pytest.mark.usefixtures("pretrained_models")
needs_oracles = pytest.mark.skipif(
    not (find_spec("transformers") or os.environ.get("CI")),
    reason="the oracles extra is not installed",
)
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")


def run_python(code, *folders, **variables):
    """What `code` prints. It can import from `folders` and this one, and must end well."""
    path = os.pathsep.join(map(str, [*folders, Path(__file__).parent, *sys.path]))
    with subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": path} | {name: str(it) for name, it in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            printed, errors = process.communicate(timeout=400)  # It may compile the kernels.
        finally:
            with suppress(psutil.NoSuchProcess):
                if process.poll() is None:
                    for child in psutil.Process(process.pid).children(recursive=True):
                        child.kill()
            process.kill()
    assert process.returncode == 0, errors
    return printed
