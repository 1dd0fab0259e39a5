import base64
import socket
import sys
from functools import partial
from urllib.parse import urlsplit

import pytest

import nearsight as ns
from browsing import SOCKET, fetch, served
from nearsight.server import access, launch, listening
from nearsight.server.guards import OwnSiteOnly


def basic(password):
    return {"Authorization": "Basic " + base64.b64encode(f"me:{password}".encode()).decode()}


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    """A server with a password, started in a folder with another Streamlit app's settings."""
    folder = tmp_path_factory.mktemp("served")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit/config.toml").write_text(
        'server = { allowedHosts = ["other.invalid"], baseUrlPath = "other" }'
    )
    with served(folder, NEARSIGHT_PASSWORD="sésame") as url:
        assert urlsplit(url).hostname == "127.0.0.1"
        yield partial(fetch, url)


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/"),
        ("GET", "/_stcore/health"),
        ("GET", "/media/a.jpg"),
        ("PUT", "/_stcore/upload_file/a/b"),
    ],
)
def test_every_route_asks_for_the_password(ask, method, path):
    assert ask(path, {}, method).status == 401


def test_the_password_is_accepted_as_a_bearer(ask):
    assert ask("/", {"Authorization": "Bearer sésame".encode()}).status == 200
    assert ask("/", {"Authorization": "Bearer sesame"}).status == 401


def test_the_password_or_its_cookie_opens_the_page_and_the_websocket(ask):
    assert ask(SOCKET, {}).status == 401
    assert ask("/", basic("wrong")).status == 401
    assert ask("/", {"Authorization": "Basic ?x"}).status == 401
    page = ask("/", basic("sésame"))
    assert page.status == 200
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self'")
    [cookie] = [it.split(";")[0] for it in page.headers.get_all("Set-Cookie") if "nearsight" in it]
    assert ask(SOCKET, {"Cookie": cookie}).status == 101
    assert ask(SOCKET, {"Cookie": cookie + "x"}).status == 401


@pytest.mark.parametrize(
    "foreign",
    [
        {"Host": "other.invalid"},
        {"Host": "localhost.other.invalid"},
        {"Host": "["},
        {"Origin": "http://localhost:1"},
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_password(ask, foreign):
    assert ask("/", basic("sésame") | foreign).status == 400
    assert ask(SOCKET, basic("sésame") | foreign).status == 400


@pytest.mark.parametrize("on_a_network", [False, True])
def test_only_a_server_on_a_network_answers_to_any_numeric_address(on_a_network):
    guard = OwnSiteOnly(None, ["localhost"], on_a_network)
    assert guard.allows({"host": "192.0.2.7:8501"}) == on_a_network
    assert not guard.allows({"host": "other.invalid:8501"})


@pytest.mark.parametrize(
    ("host", "origin", "allowed"),
    [
        ("photos.test", "https://photos.test", True),
        ("localhost:8501", "https://photos.test", True),
        ("photos.test", "https://photos.test:8888", False),
        ("localhost:8501", "http://photos.test", False),
        ("localhost:8501", "https://photos.test.other.invalid", False),
        ("other.invalid", "https://photos.test", False),
    ],
)
def test_a_proxys_pages_are_our_own_and_its_neighbours_are_not(host, origin, allowed):
    guard = OwnSiteOnly(None, ["localhost", "photos.test"], False, ["photos.test"])
    assert guard.allows({"host": host, "origin": origin}) == allowed


@pytest.mark.parametrize("name", ["*", "", "a b", "photos.test/path", "me@photos.test", "[:]"])
def test_what_is_no_host_name_is_not_allowed(name):
    with pytest.raises(ns.NearsightError, match="no host name"):
        ns.serve(port=0, allow_host=name, browser=False)


def test_a_server_on_a_network_needs_a_password_and_offers_only_its_roots(monkeypatch, tmp_path):
    monkeypatch.delenv("NEARSIGHT_PASSWORD", raising=False)
    with pytest.raises(ns.NearsightError, match="NEARSIGHT_PASSWORD"):
        ns.serve("0.0.0.0", 0, browser=False)
    assert launch.offered([], local=False) == {"roots": []}
    assert launch.offered([str(tmp_path)], local=True) == {"roots": [str(tmp_path)]}
    assert launch.offered([], local=True) == {}


def test_a_busy_port_is_an_error_only_if_it_was_asked_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with pytest.raises(ns.NearsightError, match=f"Port {port} is in use"):
            ns.serve(port=port, browser=False)
        monkeypatch.setattr(listening, "USUAL_PORTS", [port, 0])
        with listening.listen("127.0.0.1", None) as listener:
            assert listener.getsockname()[1] != port


def test_a_missing_collection_or_root_is_refused_at_the_start(tmp_path):
    with pytest.raises(ns.NearsightError, match="no collection"):
        ns.serve(port=0, collection="gone", browser=False)
    with pytest.raises(ns.NearsightError, match="no folder"):
        ns.serve(port=0, roots=[tmp_path / "gone"], browser=False)


def test_a_damaged_catalogue_is_named_at_the_start(home):
    (home / "catalogue.duckdb").write_text("nonsense")
    with pytest.raises(ns.NearsightError, match="is damaged"):
        ns.serve(port=0, browser=False)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a desktop")
def test_no_browser_is_started_without_a_desktop(monkeypatch):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "BROWSER":
        monkeypatch.delenv(name, raising=False)
    assert not access.has_desktop()
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert access.has_desktop()
