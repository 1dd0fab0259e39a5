"""`nearsight serve`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

import nearsight as ns
from nearsight.cli.app import app
from nearsight.cli.output import say


@app.command()
def serve(
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="The port (default the first free from 8501)."),
    ] = None,
    host: Annotated[
        str, Option(metavar="H", help="The address. Any but loopback needs NEARSIGHT_PASSWORD.")
    ] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open a browser.")] = False,
    collection: Annotated[
        str | None, Option("--collection", "-c", metavar="NAME", help="The one to open first.")
    ] = None,
    root: Annotated[
        list[Path] | None,
        Option(metavar="FOLDER", help="Offer only folders under this one. It can be repeated."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A reverse proxy's host name. It can be repeated."),
    ] = None,
) -> None:
    """Open the dashboard."""

    def announce(url: str) -> None:
        say(f"Nearsight is at {url} (Ctrl-C stops it)")
        sys.stdout.flush()

    with suppress(KeyboardInterrupt):
        ns.serve(
            host,
            port,
            collection=collection,
            roots=root or [],
            allow_host=allow_host or [],
            browser=not no_browser,
            announce=announce,
        )
    os._exit(0)  # Finished work is stored, and the kernels of running jobs cannot be interrupted.
