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
    Where,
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
    collection: Name,
    images: Annotated[
        list[str] | None,
        Argument(metavar="[IMAGE]...", help="Example pictures, or paths in the collection."),
    ] = None,
    words: Annotated[
        list[str] | None, Option(metavar="TEXT", help="What is wanted, in words.")
    ] = None,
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
    unlike_words: Annotated[
        list[str] | None, Option(metavar="TEXT", help="What is not wanted, in words.")
    ] = None,
    box: Annotated[
        str | None, Option(metavar="X,Y,W,H", help="Find this part of the picture, in pixels.")
    ] = None,
    category: Annotated[str | None, Option(metavar="C", help="Search this category alone.")] = None,
    where: Where = None,
    as_json: Json = False,
) -> None:
    """Find the images in a collection that best match example pictures, words or both."""
    if not images and not words:
        raise BadParameter("give an example picture, or --words.", param_hint="IMAGE")
    check_exclusive(exact, shortlist)
    settings = ns.Settings(
        measure, probes, epsilon, size_weight, tile, colours, rounding, exact, shortlist, rerank, by
    )
    part = None if box is None else _box(box)
    with progress_bar() as progress:
        result = opened(collection).search(
            images or [],
            words=words,
            unlike_words=unlike_words,
            top=top,
            unlike=unlike or [],
            category=category,
            where=where,
            box=part,
            diffuse=diffuse,
            progress=progress,
            settings=settings,
        )
    if as_json:
        print_json(result.to_dict())
        return
    hits = enumerate(result.hits, start=1)
    rows = [
        [rank, f"{it.distance:.4f}", it.category or "", it.path, _remark(it)] for rank, it in hits
    ]
    columns = ["Rank", "Distance", "Category", "Path", *["Note"] * any(row[-1] for row in rows)]
    print_table(columns, (row[: len(columns)] for row in rows))
    if not result.hits:
        note(" ".join(["There are no images to show.", *result.caveats]))
        return
    note(result.account + (f" Try --by {result.advice}." if result.advice else ""))
    outcome = f"{result.settings.label}: {'exact' if result.exact else 'not exact'}."
    note(" ".join([outcome, *result.caveats]))


def _remark(hit: "ns.Hit") -> str:
    if hit.distance == 0:  # The example itself needs none.
        return ""
    place = "at {},{},{},{}".format(*hit.box) if hit.box else ""
    return " ".join(filter(None, ["verified" * hit.verified, "weak" * hit.weak, place]))
