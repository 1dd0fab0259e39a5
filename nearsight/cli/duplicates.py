"""`nearsight duplicates`."""

from collections.abc import Iterator
from typing import Annotated

from typer import Option

import nearsight as ns
from nearsight.cli.app import Json, Name, Where, app, opened
from nearsight.cli.output import print_json, print_table, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def duplicates(
    collection: Name,
    related: Annotated[
        bool, Option("--related", help="Also list edited copies, bursts and documents on one form.")
    ] = False,
    where: Where = None,
    as_json: Json = False,
) -> None:
    """List groups of true copies: resized, recompressed, retagged or slightly trimmed."""
    with progress_bar() as progress:
        photos = opened(collection)
        groups = photos.duplicates(progress, where=where)
        pairs = photos.related(progress, where=where) if related else []
    if as_json:
        found = {"groups": [[image.path for image in group] for group in groups]}
        print_json(found | ({"related": [it.to_dict() for it in pairs]} if related else {}))
        return
    if groups:
        rows = (row for number, group in enumerate(groups, 1) for row in _rows(number, group))
        print_table(["Group", "Size", "Path", "Note"], rows)
    else:
        say("No duplicates.")
    if pairs:
        say("")
        print_table(
            ["Relation", "Picture", "Related to"], ([it.relation, *it.paths[::-1]] for it in pairs)
        )
    elif related:
        say("No related pictures.")


def _rows(number: int, group: "list[ns.Image]") -> Iterator[list[object]]:
    first_with: dict[str, str] = {}
    for image in group:
        first = first_with.setdefault(image.digest, image.path)
        note = "keep" if image is group[0] else f"same bytes as {first}" * (first != image.path)
        yield [number, f"{image.width}×{image.height}", image.path, note]
