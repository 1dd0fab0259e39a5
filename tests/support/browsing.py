"""A real server, started as a user starts it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def served(home, *options, **environment):
    """Run `nearsight serve` on a free port, away from the checkout, and give its address."""
    command = [sys.executable, "-m", "nearsight", "serve", "--no-browser", "--port=0", *options]
    variables = {**os.environ, "NEARSIGHT_HOME": str(home), "NEARSIGHT_PASSWORD": "", **environment}
    with subprocess.Popen(
        command, cwd=home, env=variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()
