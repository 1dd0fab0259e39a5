"""A real server, started as a user starts it."""

import base64
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import sync_playwright

from clicking import at_rest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
NO_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # Emulating one takes most of a core.
SOCKET = "/_stcore/stream"
_GO = """address => new Promise(done => {
  const app = document.querySelector("[data-test-script-state]");
  new MutationObserver(done).observe(app, { attributeFilter: ["data-test-script-state"] });
  history.replaceState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}).then(() => {})"""
_UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": base64.b64encode(bytes(16)).decode(),
}


def program(*names, advice):
    """The first of these programs that is installed. Without one CI fails, and elsewhere skips."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(advice)


@contextmanager
def chromium(*options):
    with sync_playwright() as playwright:
        names = "chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path
        advice = "No browser: run `apt install chromium` or `playwright install chromium`."
        path = program(*names, advice=advice)
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, *NO_GPU, *options])


@contextmanager
def served(home, *options, browser=False, **environment):
    """Run `nearsight serve` on a free port, away from the checkout, and give its address.

    It is the one that is printed, so without a password it holds the token.
    """
    command = [sys.executable, "-m", "nearsight", "serve", "--port=0", *options]
    command += [] if browser else ["--no-browser"]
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


def fetch(address, path, headers, method="GET"):
    """One request to the server at `address`, with no token but what `path` and `headers` hold."""
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=120)) as connection:
        connection.request(method, path, headers=headers | (_UPGRADE if path == SOCKET else {}))
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
    return response


def signed_in(browser, address, **options):
    """A new browser context that has been given the token. Its `goto` takes a path."""
    context = browser.new_context(base_url=site(address), **options)
    context.request.head(address, timeout=0)
    return context


def go(page, address):
    """Show another address in a tab that is open, as Back would. It is far cheaper than `goto`."""
    page.evaluate(_GO, address)
    at_rest(page)
