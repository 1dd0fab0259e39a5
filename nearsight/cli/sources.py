"""`nearsight sources`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

import nearsight as ns
from nearsight.cli.app import Json, Name, app
from nearsight.cli.index import print_report
from nearsight.cli.output import print_json, print_table, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def sources(
    collection: Name,
    relocate: Annotated[
        tuple[str, str] | None,
        Option(metavar="OLD NEW", help="Point a source to its new place, and rescan it."),
    ] = None,
    drop: Annotated[
        str | None, Option(metavar="SOURCE", help="Move a source's images to the trash.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List a collection's folders, or relocate or drop one. Their files are never touched."""
    if relocate and drop is not None:
        raise BadParameter("--relocate and --drop exclude each other.")
    photos = ns.Collection.open(collection)
    if relocate:
        with progress_bar() as progress:
            report = photos.relocate_source(*relocate, progress=progress)
        print_report(report, as_json)
    elif drop is not None:
        item = photos.drop_source(drop)
        if as_json:
            print_json({"dropped": drop, "trash_item": item.id})
        else:
            say(f"{item.summary} To undo that: nearsight trash --restore {item.id}")
    elif as_json:
        print_json({"sources": photos.sources()})
    elif found := photos.sources():
        print_table(["Source", ""], ([it, "" if Path(it).exists() else "missing"] for it in found))
    else:
        say("It has no folders as sources.")
