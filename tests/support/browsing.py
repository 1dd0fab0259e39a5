"""A real server, started as a user starts it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urljoin

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def served(home, *options, **environment):
    """Run `nearsight serve` on a free port, away from the checkout, and give its address.

    It is the one that is printed, so without a password it holds the token.
    """
    command = [sys.executable, "-m", "nearsight", "serve", "--no-browser", "--port=0", *options]
    variables = {**os.environ, "NEARSIGHT_HOME": str(home), "NEARSIGHT_PASSWORD": "", **environment}
    with subprocess.Popen(
        command, cwd=home, env=variables, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def site(address):
    """The address without its token, as the start of every page's."""
    return urljoin(address, "/")


def signed_in(browser, address, **options):
    """A new browser context that has been given the token. Its `goto` takes a path."""
    context = browser.new_context(base_url=site(address), **options)
    context.request.head(address, timeout=0)
    return context
