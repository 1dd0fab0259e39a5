"""`nearsight duplicates`."""

from collections.abc import Iterator

import nearsight as ns
from nearsight.cli.app import Json, Name, app, opened
from nearsight.cli.output import print_json, print_table, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def duplicates(collection: Name, as_json: Json = False) -> None:
    """List groups of true copies: resized, recompressed, retagged or slightly trimmed."""
    with progress_bar() as progress:
        groups = opened(collection).duplicates(progress)
    if as_json:
        print_json({"groups": [[image.path for image in group] for group in groups]})
    elif groups:
        rows = (row for number, group in enumerate(groups, 1) for row in _rows(number, group))
        print_table(["Group", "Size", "Path", "Note"], rows)
    else:
        say("No duplicates.")


def _rows(number: int, group: "list[ns.Image]") -> Iterator[list[object]]:
    first_with: dict[str, str] = {}
    for image in group:
        first = first_with.setdefault(image.digest, image.path)
        note = "keep" if image is group[0] else f"same bytes as {first}" * (first != image.path)
        yield [number, f"{image.width}×{image.height}", image.path, note]
