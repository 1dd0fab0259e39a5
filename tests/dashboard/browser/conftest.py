import pytest
from playwright.sync_api import expect

import nearsight as ns
from browsing import chromium, served, signed_in, site

PATIENCE = 120_000  # Milliseconds. The first run compiles the kernels.
REPORT_TRACEBACKS = """
new MutationObserver(() => {
  const shown = document.querySelector("[data-testid=stException]");
  if (shown) window.reportTraceback(shown.textContent);
}).observe(document, { childList: true, subtree: true });
"""


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("served")
    with served(home) as url:
        yield home, url


@pytest.fixture(autouse=True)
def home(server, monkeypatch):
    """The server's store, emptied."""
    monkeypatch.setenv("NEARSIGHT_HOME", str(server[0]))
    for summary in ns.list_collections():
        ns.Collection.open(summary.name).delete()
    ns.empty_trash()


@pytest.fixture(scope="package")
def context(browser, server):
    """It is shared for its cache of Streamlit's scripts. Each tab is a session of its own."""
    expect.set_options(timeout=PATIENCE)
    window = {"width": 1400, "height": 900}
    with signed_in(browser, server[1], viewport=window, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE)
        context.add_init_script(REPORT_TRACEBACKS)
        yield context


@pytest.fixture
def new_tab(context, server):
    """Every test also shows that no tab had a traceback or a script error, or left our host."""
    url, asked, tracebacks = site(server[1]), [], []

    def open_one():
        tab = context.new_page()
        tab.expose_function("reportTraceback", lambda text: tracebacks.append(text))
        tab.on("pageerror", lambda error: tracebacks.append(error.stack))
        tab.on("request", lambda request: asked.append(request.url))
        return tab

    yield open_one
    for tab in context.pages:
        tab.close()
    assert tracebacks == []
    assert [it for it in asked if not it.startswith((url, f"blob:{url}", "data:"))] == []


@pytest.fixture
def page(new_tab):
    return new_tab()
