"""`nearsight demo`."""

import nearsight as ns
from nearsight.cli.app import Json, app
from nearsight.cli.output import print_json, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def demo(as_json: Json = False) -> None:
    """Build a small demo collection. Nothing is downloaded."""
    with progress_bar() as progress:
        collection = ns.demo(progress)
    if as_json:
        print_json({"name": collection.name, "images": len(collection)})
    else:
        say(f'"{collection.name}" has {len(collection)} images. See it with: nearsight serve')
