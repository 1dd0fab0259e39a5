"""`nearsight images`."""

from typing import Annotated

from typer import Option

from nearsight.cli.app import Json, Name, Where, app, opened
from nearsight.cli.output import print_json, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def images(
    collection: Name,
    where: Where = None,
    text: Annotated[
        str, Option(metavar="WORDS", help="Only those with these in their path or fields.")
    ] = "",
    sort: Annotated[
        str | None, Option(metavar="FIELD", help="Order by this field, or with -FIELD downwards.")
    ] = None,
    top: Annotated[int | None, Option(metavar="K", min=0, help="List only the first K.")] = None,
    gps: Annotated[bool, Option("--gps", help="Give GPS positions in the JSON.")] = False,
    as_json: Json = False,
) -> None:
    """List a collection's images, or with --json their fields too."""
    photos = opened(collection)
    with progress_bar() as progress:
        photos.read_fields(progress)
    found = photos.images(stop=top, where=where, text=text, sort=sort)
    if as_json:
        listed = ((it.path, it.fields | (it.gps if gps else {})) for it in found)
        print_json({"images": [{"path": path, "fields": fields} for path, fields in listed]})
    else:
        for image in found:
            say(image.path)
