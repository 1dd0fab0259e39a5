"""`nearsight backup`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import print_json, progress_bar, say


@app.command()
def backup(
    file: Annotated[Path, Argument(help="The ZIP to write.", readable=False)], as_json: Json = False
) -> None:
    """Save the whole store to one file. Indexed folders are not included."""
    with progress_bar() as progress:
        report = ns.backup(file, progress)
    if as_json:
        print_json(asdict(report) | {"file": str(report.file)})
    else:
        count, size = len(report.collections), report.size / 1e6
        say(f"Saved {count} collection{'s' * (count != 1)} to {report.file} ({size:,.1f} MB).")
