"""`nearsight duplicates`."""

import nearsight as ns
from nearsight.cli.app import Json, Name, app
from nearsight.cli.output import print_json, print_table, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def duplicates(collection: Name, as_json: Json = False) -> None:
    """List groups of identical, resized, recompressed or slightly cropped copies."""
    with progress_bar() as progress:
        groups = ns.Collection.open(collection).duplicates(progress)
    if as_json:
        print_json({"groups": [[image.path for image in group] for group in groups]})
    elif groups:
        numbered = enumerate(groups, start=1)
        rows = ([n, f"{it.width}×{it.height}", it.path] for n, group in numbered for it in group)
        print_table(["Group", "Size", "Path"], rows)
    else:
        say("No duplicates.")
