"""`nearsight fields`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument

from nearsight.cli.app import Json, Name, app, opened
from nearsight.cli.output import note, print_json, print_table, progress_bar
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def fields(
    collection: Name,
    field: Annotated[
        str | None, Argument(metavar="FIELD", help="List this field's values instead.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the fields that --where can test."""
    photos = opened(collection)
    with progress_bar() as progress:
        photos.read_fields(progress)
    if field is not None:
        values = photos.field_values(field).items()
        if as_json:
            print_json({"values": [{"value": value, "count": count} for value, count in values]})
        else:
            print_table(["Images", "Value"], ([f"{count:,}", value] for value, count in values))
        return
    found = photos.fields()
    if as_json:
        print_json({"fields": list(map(asdict, found))})
        return
    ranges = ("" if it.low is None else f"{it.low} to {it.high}" for it in found)
    rows = ([it.name, it.kind, f"{it.count:,}", at] for it, at in zip(found, ranges, strict=True))
    print_table(["Field", "Kind", "Images", "Range"], rows)
    if unread := max((it.unread for it in found), default=0):
        note(f"Not read yet, since their files are away or have changed: {unread:,}")
