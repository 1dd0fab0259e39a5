"""The store's token, and how the owner's browser gets it unseen."""

import html
import os
import re
import secrets
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from nearsight.errors import StoreError

_TOKEN_BYTES = 24


def _write_private(file: Path, text: str) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.unlink(missing_ok=True)  # An existing file would keep its permissions.
    file.touch(mode=0o600)
    file.write_text(text, encoding="utf-8")


def store_token(home: Path) -> str:
    """The token, made on first use. It outlasts restarts, and so do bookmarks."""
    file = home / "token"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "token.lock"):
            whole = rb"[0-9a-f]{%d}\s*" % (2 * _TOKEN_BYTES)
            if not (file.exists() and re.fullmatch(whole, file.read_bytes())):
                _write_private(file, secrets.token_hex(_TOKEN_BYTES))
            file.chmod(0o600)
            return file.read_text(encoding="utf-8").strip()
    except OSError as error:
        raise StoreError(f"The token {file} cannot be kept ({error.strerror}).") from error


def has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser in the server's terminal."""
    signs = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, signs))


def open_browser(url: str, home: Path) -> None:
    """Every account can read a browser's arguments, so a token goes by way of a private page."""
    if "?token=" in url:
        page, link = home / "open.html", html.escape(url)
        with suppress(OSError):  # The printed address still works.
            _write_private(
                page,
                f'<!doctype html><meta http-equiv="refresh" content="0;url={link}">'
                f'<title>Nearsight</title><a href="{link}">Open Nearsight</a>',
            )
            webbrowser.open(page.as_uri())
    else:
        webbrowser.open(url)
