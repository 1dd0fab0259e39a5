"""Start the dashboard."""

import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Sequence
from importlib.resources import files
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit.web.bootstrap import load_config_options

from nearsight.collection import Collection
from nearsight.errors import NearsightError
from nearsight.server.config import CONFIG
from nearsight.server.guards import OwnSiteOnly, Password
from nearsight.server.listening import listen
from nearsight.server.warming import warm

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ENTRY_FILE = Path(str(files("nearsight.dashboard") / "app.py"))


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))


def _guards(host: str, local: bool) -> list[Middleware]:
    machine = socket.gethostname().lower()
    names = [*_LOOPBACK, host.lower(), *([] if local else [machine, f"{machine}.local"])]
    guards = [Middleware(OwnSiteOnly, names, any_address=not local)]
    if password := os.environ.get("NEARSIGHT_PASSWORD"):
        return [*guards, Middleware(Password, password)]
    if not local:
        raise NearsightError(f"Serving on {host} needs a password: set NEARSIGHT_PASSWORD.")
    return guards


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
    browser: bool = True,
    announce: Callable[[str], None] = print,
) -> None:
    """Serve the dashboard until interrupted. `announce` is told its address."""
    first = Collection.open(collection).name if collection else ""
    with listen(host, port) as listener:
        bound, port = listener.getsockname()[:2]
        address = ip_address(bound)
        guards = _guards(host, address.is_loopback)
        told: dict[str, Any] = {"collection": first, **offered(roots, address.is_loopback)}
        load_config_options({**CONFIG, "server.port": port})
        app = st.App(_ENTRY_FILE, secrets={"nearsight": told}, middleware=guards)
        name = ("::1" if ":" in host else "127.0.0.1") if address.is_unspecified else host
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
        announce(url)
        threading.Thread(target=warm, args=[first], daemon=True).start()
        if browser and _has_desktop():
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        # `App.run` cannot be given a socket, so the address would be announced before it is ours.
        config = uvicorn.Config(
            app, log_level="warning", timeout_graceful_shutdown=1, ws_per_message_deflate=False
        )
        uvicorn.Server(config).run([listener])
