"""`nearsight search`."""

from typing import Annotated

from typer import Argument, BadParameter, Option

import nearsight as ns
from nearsight.cli.app import (
    BY,
    COLOURS,
    EPSILON,
    MEASURE,
    PROBES,
    RERANK,
    ROUNDING,
    SIZE_WEIGHT,
    TILE,
    Diffuse,
    Exact,
    Json,
    Name,
    Shortlist,
    app,
    check_exclusive,
    opened,
)
from nearsight.cli.output import note, print_json, print_table, progress_bar
from nearsight.cli.stopping import stoppable


def _box(text: str) -> tuple[float, float, float, float]:
    try:
        x, y, width, height = map(float, text.split(","))
    except ValueError:
        raise BadParameter("give four numbers, X,Y,W,H.", param_hint="--box") from None
    return x, y, width, height


@app.command()
@stoppable
def search(
    images: Annotated[
        list[str],
        Argument(metavar="IMAGE", help="Example pictures, or paths in the collection."),
    ],
    collection: Name,
    by: Annotated[str | None, BY] = None,
    measure: Annotated[str | None, MEASURE] = None,
    probes: Annotated[str | None, PROBES] = None,
    epsilon: Annotated[float | None, EPSILON] = None,
    size_weight: Annotated[float | None, SIZE_WEIGHT] = None,
    tile: Annotated[int | None, TILE] = None,
    colours: Annotated[int | None, COLOURS] = None,
    rounding: Annotated[float | None, ROUNDING] = None,
    exact: Exact = False,
    shortlist: Shortlist = None,
    top: Annotated[int, Option(metavar="K", help="How many results to give.")] = 20,
    diffuse: Diffuse = None,
    rerank: Annotated[str | None, RERANK] = None,
    unlike: Annotated[
        list[str] | None, Option(metavar="IMAGE", help="An example of what is not wanted.")
    ] = None,
    box: Annotated[
        str | None, Option(metavar="X,Y,W,H", help="Find this part of the picture, in pixels.")
    ] = None,
    category: Annotated[str | None, Option(metavar="C", help="Search this category alone.")] = None,
    as_json: Json = False,
) -> None:
    """Find the images in a collection that look most like the examples."""
    check_exclusive(exact, shortlist)
    settings = ns.Settings(
        measure, probes, epsilon, size_weight, tile, colours, rounding, exact, shortlist, rerank, by
    )
    part = None if box is None else _box(box)
    with progress_bar() as progress:
        result = opened(collection).search(
            images,
            top=top,
            unlike=unlike or [],
            category=category,
            box=part,
            diffuse=diffuse,
            progress=progress,
            settings=settings,
        )
    if as_json:
        print_json(result.to_dict())
        return
    hits = enumerate(result.hits, start=1)
    rows = ([rank, f"{hit.distance:.4f}", hit.category or "", hit.path] for rank, hit in hits)
    print_table(["Rank", "Distance", "Category", "Path"], rows)
    outcome = f"{result.settings.label}: {'exact' if result.exact else 'not exact'}."
    note(" ".join([outcome, *result.caveats]) if result.hits else "There are no images to show.")
