"""The dashboard behind a real nginx, configured as docs/serving.md says."""

import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import nearsight as ns
from browsing import program, served
from photos import png

pytestmark = pytest.mark.browser

MANUAL = Path(__file__).parents[3] / "docs/serving.md"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def proxy(folder, port, address, passes_host):
    nginx = program("nginx", "/usr/sbin/nginx", advice="No proxy: run `apt install nginx`.")
    certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout photos.key -out photos.crt"
    subprocess.run(["openssl", *certify.split()], cwd=folder, check=True, capture_output=True)
    server = re.search(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    for documented, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8501": urlsplit(address).netloc,
        "/etc/ssl": str(folder),
        **({} if passes_host else {"proxy_set_header Host $http_host;": ""}),
    }.items():
        assert documented in server
        server = server.replace(documented, here)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    scratch = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {} "
        f"http {{ access_log off; {scratch} {server} }}"
    )
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as running:
        try:
            while running.poll() is None:
                with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"https://photos.test:{port}"
        finally:
            running.terminate()


@pytest.mark.parametrize(("password", "passes_host"), [("", True), ("a phrase", False)])
def test_upload_and_search_through_https(browser, home, tmp_path, port, password, passes_host):
    name = "photos.test" if passes_host else f"https://Photos.test:{port}/"
    credentials = {"username": "me", "password": password} if password else None
    with (
        served(home, "--allow-host", name, NEARSIGHT_PASSWORD=password) as address,
        proxy(tmp_path, port, address, passes_host) as url,
        browser.new_context(ignore_https_errors=True, http_credentials=credentials) as context,
    ):
        context.set_default_timeout(120_000)
        page = context.new_page()
        if not password:
            assert page.goto(url).status == 401
            assert page.goto(f"https://other.test:{port}/?{urlsplit(address).query}").status == 400
        page.goto(f"{url}/?{urlsplit(address).query}")
        page.get_by_role("button", name="Add pictures").first.click()
        large = png(0, size=(1300, 1000))
        assert len(large) > 2**20  # What nginx allows unless it is told otherwise.
        upload = {"name": "mine.png", "mimeType": "image/png", "buffer": large}
        page.locator("input[type=file]").first.set_input_files(upload)
        expect(page.get_by_text("mine.png")).to_be_visible()
        expect(page.get_by_text("server")).to_have_count(0)  # Its folders are not offered.
        page.get_by_role("button", name="Create and index").click()
        page.get_by_role("button", name="Search it").click()
        expect(page.locator("figure img").first).not_to_have_js_property("naturalWidth", 0)
        assert page.url.startswith(url)
        assert "token" not in page.url
        assert [it["secure"] for it in context.cookies() if "nearsight" in it["name"]] == [True]
    assert [it.images for it in ns.list_collections()] == [1]
