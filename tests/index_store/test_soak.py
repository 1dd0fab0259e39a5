"""A short version of `scripts/soak`, which holds the checks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SOAK = Path(__file__).parents[2] / "scripts" / "soak"


@pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")
def test_nothing_is_lost_to_kills_a_full_disk_ctrl_c_or_other_users():
    short = ["--images", "6", "--kills", "1", "--fills", "2", "--seconds", "2"]
    done = subprocess.run([sys.executable, SOAK, *short], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count(": ok, ")) == (0, 7), done.stdout + done.stderr
