"""`nearsight export`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from nearsight.cli.app import Json, Name, Where, app, opened
from nearsight.cli.output import note, note_problems, print_json, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def export(
    folder: Annotated[str, Argument(metavar="FOLDER", help="A new or empty folder.")],
    collection: Name,
    where: Where = None,
    link: Annotated[bool, Option("--link", help="Link to the originals, and copy none.")] = False,
    gps: Annotated[bool, Option("--gps", help="Keep GPS positions.")] = False,
    as_json: Json = False,
) -> None:
    """Write the pictures into folders by split and category, with a table of their fields."""
    with progress_bar() as progress:
        report = opened(collection).export(folder, where, link=link, gps=gps, progress=progress)
    if as_json:
        print_json(asdict(report))
        return
    note_problems("Skipped", report.skipped)
    if report.positions_erased:
        note(f"Copied without their GPS positions, which --gps keeps: {report.positions_erased:,}")
    skipped = f", {len(report.skipped):,} skipped" if report.skipped else ""
    say(f"{report.exported:,} exported to {report.folder}{skipped}")
