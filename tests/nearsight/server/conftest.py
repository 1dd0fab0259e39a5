import pytest
from playwright.sync_api import expect

from browsing import chromium


@pytest.fixture(scope="module")
def browser():
    """Names under .test lead to this machine, and no other name leads anywhere."""
    expect.set_options(timeout=120_000)
    rules = "MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with chromium(f"--host-resolver-rules={rules}", "--no-proxy-server") as launched:
        yield launched
