"""`nearsight restore`."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import note, print_json, progress_bar, say


@app.command()
def restore(
    file: Annotated[Path, Argument(help="A backup, or a copy of the catalogue.", readable=False)],
    as_json: Json = False,
) -> None:
    """Replace the store with a backup. What it held is set aside."""
    with progress_bar() as progress:
        report = ns.restore(file, progress)
    replaced = str(report.replaced) if report.replaced else None
    if as_json:
        print_json(
            {"file": str(report.file), "collections": report.collections, "replaced": replaced}
        )
        return
    say(f"Restored: {', '.join(report.collections) or 'an empty store'}.")
    if replaced:
        say(f"To bring back what it replaced, run: nearsight restore {shlex.quote(replaced)}")
    from nearsight.doctor import stranded_uploads

    for warning in stranded_uploads():
        note(warning)
