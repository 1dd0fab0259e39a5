"""Commands that search, compare and evaluate."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, BadParameter, Option

import nearsight as ns
from nearsight.cli.app import (
    COLOURS,
    EPSILON,
    MEASURE,
    PROBES,
    ROUNDING,
    SIZE_WEIGHT,
    TILE,
    Diffuse,
    Exact,
    Json,
    Name,
    Scheduler,
    Shortlist,
    app,
)
from nearsight.cli.output import note, print_json, print_table, progress_bar, say

Value = TypeVar("Value")


def _interruptible(work: Callable[[], Value]) -> Value:
    """Python sees Ctrl-C only between kernels, so the main thread waits and another one works."""
    return ThreadPoolExecutor(1).submit(work).result()


def _check_exclusive(exact: bool, shortlist: int | None) -> None:
    if exact and shortlist is not None:
        raise BadParameter("--exact and --shortlist exclude each other.")


def _box(text: str | None) -> tuple[float, float, float, float] | None:
    try:
        x, y, width, height = map(float, ("0,0,0,0" if text is None else text).split(","))
    except ValueError:
        raise BadParameter("give four numbers, X,Y,W,H.", param_hint="--box") from None
    return None if text is None else (x, y, width, height)


@app.command()
def search(
    images: Annotated[list[str], Argument(help="Example pictures, or paths in the collection.")],
    collection: Name,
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
    diffuse: Diffuse = False,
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
    _check_exclusive(exact, shortlist)
    settings = ns.Settings(
        measure, probes, epsilon, size_weight, tile, colours, rounding, exact, shortlist
    )
    asked = {
        "top": top,
        "unlike": unlike or [],
        "category": category,
        "box": _box(box),
        **vars(settings),
    }
    photos = ns.Collection.open(collection)
    with progress_bar() as progress:
        result = _interruptible(
            lambda: photos.search(images, diffuse=diffuse, progress=progress, **asked)
        )
    if as_json:
        print_json(result.to_dict())
        return
    hits = enumerate(result.hits, start=1)
    rows = ([rank, f"{hit.distance:.4f}", hit.category or "", hit.path] for rank, hit in hits)
    print_table(["Rank", "Distance", "Category", "Path"], rows)
    note(
        " ".join(
            [
                f"{result.settings.label}:",
                "exact." if result.exact else "not exact.",
                *result.caveats,
            ]
        )
    )


@app.command()
def compare(
    first: Annotated[str, Argument(help="A picture.")],
    second: Annotated[str, Argument(help="Another picture.")],
    measure: Annotated[str | None, MEASURE] = None,
    probes: Annotated[str | None, PROBES] = None,
    epsilon: Annotated[float | None, EPSILON] = None,
    size_weight: Annotated[float | None, SIZE_WEIGHT] = None,
    tile: Annotated[int | None, TILE] = None,
    colours: Annotated[int | None, COLOURS] = None,
    rounding: Annotated[float | None, ROUNDING] = None,
    exact: Exact = False,
    as_json: Json = False,
) -> None:
    """Give the distance between two pictures. Lower is nearer."""
    settings = ns.Settings(measure, probes, epsilon, size_weight, tile, colours, rounding, exact)
    found = _interruptible(lambda: ns.compare(first, second, **vars(settings)))
    if as_json:
        outcome = {"distance": found.distance, "error": found.error, "exact": found.exact}
        print_json(asdict(found.settings) | outcome)
    else:
        doubt = "" if found.exact else f" ± {found.error:.2g}, an estimate"
        say(f"{found.distance:.6g}{doubt} ({found.settings.label})")


@app.command()
def evaluate(
    collection: Name,
    measure: Annotated[list[str] | None, MEASURE] = None,
    probes: Annotated[list[str] | None, PROBES] = None,
    epsilon: Annotated[list[float] | None, EPSILON] = None,
    size_weight: Annotated[list[float] | None, SIZE_WEIGHT] = None,
    tile: Annotated[list[int] | None, TILE] = None,
    colours: Annotated[list[int] | None, COLOURS] = None,
    rounding: Annotated[list[float] | None, ROUNDING] = None,
    exact: Exact = False,
    shortlist: Annotated[
        list[int] | None, Option(metavar="N", help="Measure only the N nearest sketches.")
    ] = None,
    queries: Annotated[
        int | None, Option(metavar="N", help="Use N queries, drawn evenly from the categories.")
    ] = None,
    diffuse: Diffuse = False,
    scheduler: Scheduler = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the results to a .csv or .json file.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Score measures by how well they retrieve each image's own category.

    Give any setting several times to score each combination. An interrupted run goes on where it
    stopped.
    """
    _check_exclusive(exact, shortlist[0] if shortlist else None)
    if export and export.suffix.lower() not in (".csv", ".json"):
        raise BadParameter("give a .csv or .json file.", param_hint="--export")
    photos = ns.Collection.open(collection)
    settings = photos.combinations(
        measure=measure,
        probes=probes,
        epsilon=epsilon,
        size_weight=size_weight,
        tile=tile,
        colours=colours,
        rounding=rounding,
        exact=exact,
        shortlist=shortlist,
    )
    with progress_bar() as progress:
        evaluation = photos.evaluate(
            settings, queries=queries, diffuse=diffuse, scheduler=scheduler, progress=progress
        )
    if as_json:
        print_json(evaluation.to_dict())
    else:
        _print_evaluation(evaluation)
    if export:
        try:
            export.write_bytes(
                evaluation.to_csv() if export.suffix.lower() == ".csv" else evaluation.to_json()
            )
        except OSError as error:
            raise ns.NearsightError(f"{export} cannot be written ({error.strerror}).") from error


def _print_evaluation(evaluation: "ns.Evaluation") -> None:
    print_table(
        ["Settings", "mAP", "95% interval", "P@10", "P@20", "Before a miss", "ms a query", "Exact"],
        (
            [
                scores.settings.label,
                f"{scores.map:.3f}",
                "{:.3f} to {:.3f}".format(*scores.interval),
                f"{scores.p_at_10:.3f}",
                f"{scores.p_at_20:.3f}",
                f"{scores.hits_before_miss:.1f}",
                f"{scores.seconds_per_query * 1000:.0f}",
                "yes" if scores.exact else "no",
            ]
            for scores in evaluation.leaderboard
        ),
    )
    say("")
    board = evaluation.leaderboard
    print_table(
        ["mAP by category", *(scores.settings.label for scores in board)],
        (
            [name, *(f"{it.categories[name].map:.3f}" for it in board)]
            for name in board[0].categories
        ),
    )
    say("")
    say(evaluation.verdict)
    for sweep in evaluation.sweeps:
        say(
            f"Half the queries choose {sweep.chosen.label}; "
            f"on the rest its mAP is {sweep.held_out.map:.3f}."
        )


@app.command()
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
