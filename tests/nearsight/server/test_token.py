"""Without a password, only those who can read the store get in."""

import sys
import time
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from browsing import SOCKET, fetch, served, site
from nearsight.server.access import store_token

HTML = {"Accept": "text/html"}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with served(tmp_path_factory.mktemp("served")) as printed:
        yield printed


@pytest.fixture
def token(address):
    return address.partition("?token=")[2]


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/"),
        ("GET", "/?token="),
        ("GET", "/?token=%C3%A9"),
        ("GET", "/_stcore/health"),
        ("GET", "/media/a.jpg"),
        ("GET", "/thumbnail"),
        ("PUT", "/_stcore/upload_file/a/b"),
        ("GET", SOCKET),
    ],
)
def test_every_route_asks_for_the_token_and_says_where_it_is(address, token, method, path):
    for headers in {}, {"Authorization": f"Bearer {token[:-1]}"}:
        refusal = fetch(address, path, headers, method)
        assert refusal.status == 401
        assert "nearsight serve" in refusal.text
        assert token not in refusal.text + str(refusal.headers)


def test_the_token_is_taken_from_the_address_a_cookie_or_a_header(address, token):
    page = fetch(address, f"/?token={token}", {})
    assert page.status == 200
    [cookie] = [it for it in page.headers.get_all("Set-Cookie") if "nearsight" in it]
    assert "HttpOnly" in cookie
    for headers in {"Cookie": cookie.split(";")[0]}, {"Authorization": f"Bearer {token}"}:
        assert [fetch(address, it, headers).status for it in ("/", SOCKET)] == [200, 101]


@pytest.mark.parametrize(
    ("asked", "location"),
    [
        ("/?", "/"),
        ("/explain?like=a%26b&like=c&", "/explain?like=a%26b&like=c"),
        ("//other.invalid/?", "/other.invalid/"),
        ("/%5Cother.invalid?", "/%5Cother.invalid"),
    ],
)
def test_a_browser_is_sent_on_to_the_same_page_without_it(address, token, asked, location):
    answer = fetch(address, f"{asked}token={token}", HTML)
    assert (answer.status, answer.headers["Location"]) == (303, location)


@posix
def test_the_token_is_private_and_a_damaged_one_is_replaced(home):
    first = store_token(home)
    assert (store_token(home), (home / "token").stat().st_mode & 0o777) == (first, 0o600)
    for damage in b"", b"a", b"\xff" * 48:
        (home / "token").write_bytes(damage)
        assert len(store_token(home)) == len(first)
        assert store_token(home) != first


@posix
@pytest.mark.browser
def test_a_browser_stays_signed_in_beside_another_store_and_after_a_restart(
    browser, address, home, tmp_path
):
    opener, arguments = tmp_path / "opener", tmp_path / "arguments"
    opener.write_text(f'#!/bin/sh\necho "$@" > {arguments}.part; mv {arguments}.part {arguments}\n')
    opener.chmod(0o700)
    page = browser.new_page()
    shown = expect(page.get_by_text("No pictures yet")).to_be_visible
    with served(home, browser=True, BROWSER=str(opener)) as printed:
        for _ in range(1200):
            if arguments.exists():
                break
            time.sleep(0.1)
        assert store_token(home) not in arguments.read_text()
        assert (home / "open.html").stat().st_mode & 0o777 == 0o600
        page.goto(arguments.read_text().strip(), wait_until="commit")
        shown()
        assert page.url == site(printed)
        assert page.goto(site(address)).status == 401  # That store has another token.
        page.goto(address)
        shown()
    with served(home, f"--port={urlsplit(printed).port}") as again:
        assert again == printed
        (tmp_path / "link.html").write_text(f'<a href="{site(printed)}">From another site</a>')
        page.goto((tmp_path / "link.html").as_uri())
        page.get_by_role("link").click()
        shown()
    assert all(it["expires"] > 0 for it in page.context.cookies() if "nearsight" in it["name"])
