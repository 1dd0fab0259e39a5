"""Start the dashboard."""

import os
import re
import socket
import threading
from collections.abc import Callable, Sequence
from importlib.resources import files
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from nearsight.collection import Collection, list_collections
from nearsight.dashboard import thumbnails
from nearsight.dashboard.catching_up import QUIET_WORK
from nearsight.dashboard.components import originals
from nearsight.engine.devices import device
from nearsight.errors import NearsightError
from nearsight.home import home
from nearsight.models import never_download_on_first_use
from nearsight.server.access import has_desktop, open_browser, store_token
from nearsight.server.config import CONFIG
from nearsight.server.guards import OwnSiteOnly, Password, Token
from nearsight.server.listening import listen
from nearsight.server.warming import warm

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PROXY = re.compile(r"(https?://)?(?P<host>[\w.-]+(:\d+)?)/?", re.ASCII)
_ROUTES = [*thumbnails.ROUTES, *originals.ROUTES]
_ENTRY_FILE = Path(str(files("nearsight.dashboard") / "app.py"))


def _proxy(name: str) -> str:
    """A name as a browser writes it in an Origin, with its port unless that is HTTPS's own."""
    if not (found := _PROXY.fullmatch(str(name).lower())):
        raise NearsightError(
            f'"{name}" is no host name. Give --allow-host one such as photos.example.org.'
        )
    return found["host"].removesuffix(":443")


def _own_site(host: str, on_network: bool, proxies: Sequence[str]) -> Middleware:
    machine = socket.gethostname().lower()
    names = [*_LOOPBACK, host.lower(), *(it.partition(":")[0] for it in proxies)]
    names += [machine, f"{machine}.local"] if on_network else []
    return Middleware(OwnSiteOnly, names, any_address=on_network, proxies=proxies)


def offered(roots: Sequence[str | Path], local: bool) -> dict[str, list[str]]:
    """Without "roots" the pages offer any folder, and with an empty list they offer none."""
    folders = [Path(root).expanduser().resolve() for root in roots]
    for folder in folders:
        if not folder.is_dir():
            raise NearsightError(f"There is no folder at {folder}.")
    return {} if local and not folders else {"roots": list(map(str, folders))}


def serve(
    host: str = "127.0.0.1",
    port: int | None = None,
    *,
    collection: str | None = None,
    roots: Sequence[str | Path] = (),
    allow_host: str | Sequence[str] = (),
    browser: bool = True,
    announce: Callable[[str], None] = print,
) -> None:
    """Serve the dashboard until interrupted.

    It asks for the password in `NEARSIGHT_PASSWORD` or, without one, for the store's token.

    Args:
        host: The address to listen on. Any but loopback needs a password.
        port: The port, or 0 for any free one. By default, the first free one from 8501.
        collection: The collection that opens first.
        roots: The server's folders that the pages may index. Without any, they may index every
            folder if only this machine can reach them, and none otherwise.
        allow_host: One or more names under which a reverse proxy serves the dashboard.
        browser: Whether to open the dashboard in a browser.
        announce: Is given the address, with the token, once the port is taken.

    Example:
        >>> ns.serve(port=8600, roots=["~/Pictures"], browser=False)  # doctest: +SKIP
    """
    # A bad device setting or a damaged catalogue would break every page, so they stop the start.
    device()
    list_collections()
    first = Collection.open(collection).name if collection else ""
    proxies = [_proxy(it) for it in ([allow_host] if isinstance(allow_host, str) else allow_host)]
    with listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ip_address(bound)
        local = address.is_loopback and not proxies
        told: dict[str, Any] = {"collection": first, **offered(roots, local)}
        name = ("::1" if ":" in host else "127.0.0.1") if address.is_unspecified else host
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        if password := os.environ.get("NEARSIGHT_PASSWORD"):
            secret = Middleware(Password, password)
        elif address.is_loopback:
            token = store_token(home())
            secret, url = Middleware(Token, token), f"{url}/?token={token}"
        else:
            raise NearsightError(f"Serving on {host} needs a password: set NEARSIGHT_PASSWORD.")
        # The one private call: `App.run` takes these settings too, but cannot be given a socket,
        # so the address and its token would be announced before the port is ours.
        load_config_options({**CONFIG, "server.port": port})
        guards = [_own_site(host, not address.is_loopback, proxies), secret]
        app = st.App(_ENTRY_FILE, routes=_ROUTES, secrets={"nearsight": told}, middleware=guards)
        announce(url)
        never_download_on_first_use()
        threading.Thread(target=warm, args=[first], daemon=True).start()
        threading.Thread(target=QUIET_WORK.run, daemon=True).start()
        if browser and has_desktop():
            threading.Thread(target=open_browser, args=[url, home()], daemon=True).start()
        config = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=1, ws_per_message_deflate=False
        )
        uvicorn.Server(config).run([listener])
