"""`nearsight remove`."""

from typing import Annotated

from typer import Argument

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import print_json, say


@app.command()
def remove(
    name: Annotated[str, Argument(help="The collection's name.")], as_json: Json = False
) -> None:
    """Remove a collection, with its uploads. Indexed folders are never touched."""
    ns.Collection.open(name).delete()
    if as_json:
        print_json({"removed": name})
    else:
        say(f'Removed "{name}".')
