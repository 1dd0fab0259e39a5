"""`nearsight remove`."""

import sys
from typing import Annotated

from typer import Argument

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import note, print_json, say


@app.command()
def remove(
    name: Annotated[str, Argument(help="The collection's name.")], as_json: Json = False
) -> None:
    """Move a collection to the trash, with its uploads. Indexed folders are never touched."""
    item = ns.Collection.open(name).delete()
    if as_json:
        print_json({"removed": name})
    else:
        say(f'Removed "{name}".')
        if item and sys.stderr.isatty():  # A script may take anything there for a fault.
            note(f"To undo that: nearsight trash --restore {item.id}")
