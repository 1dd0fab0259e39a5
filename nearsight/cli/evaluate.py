"""`nearsight evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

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
    Scheduler,
    Where,
    app,
    check_exclusive,
    opened,
)
from nearsight.cli.output import print_json, print_table, progress_bar, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
def evaluate(
    collection: Name,
    by: Annotated[list[str] | None, BY] = None,
    measure: Annotated[list[str] | None, MEASURE] = None,
    probes: Annotated[list[str] | None, PROBES] = None,
    epsilon: Annotated[list[float] | None, EPSILON] = None,
    size_weight: Annotated[list[float] | None, SIZE_WEIGHT] = None,
    tile: Annotated[list[int] | None, TILE] = None,
    colours: Annotated[list[int] | None, COLOURS] = None,
    rounding: Annotated[list[float] | None, ROUNDING] = None,
    exact: Exact = False,
    shortlist: Annotated[
        list[int] | None, Option(metavar="N", help="Measure only the N likeliest images.")
    ] = None,
    queries: Annotated[
        int | None, Option(metavar="N", help="Use N queries, drawn evenly from the categories.")
    ] = None,
    where: Where = None,
    query_where: Annotated[
        list[str] | None, Option(metavar="TEST", help="Take as queries the images that pass this.")
    ] = None,
    diffuse: Diffuse = None,
    rerank: Annotated[list[str] | None, RERANK] = None,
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
    check_exclusive(exact, shortlist)
    if export and export.suffix.lower() not in (".csv", ".json"):
        raise BadParameter("give a .csv or .json file.", param_hint="--export")
    if export and not export.parent.is_dir():  # Said before the long work.
        raise ns.NearsightError(f"There is no folder {export.parent} to export to.")
    photos = opened(collection)
    settings = photos.combinations(
        by=by,
        measure=measure,
        probes=probes,
        epsilon=epsilon,
        size_weight=size_weight,
        tile=tile,
        colours=colours,
        rounding=rounding,
        exact=exact,
        shortlist=shortlist,
        rerank=rerank,
        diffuse=diffuse,
    )
    with progress_bar() as progress:
        evaluation = photos.evaluate(
            settings,
            queries=queries,
            where=where,
            query_where=query_where,
            scheduler=scheduler,
            progress=progress,
        )
    if export:
        try:
            export.write_bytes(
                evaluation.to_csv() if export.suffix.lower() == ".csv" else evaluation.to_json()
            )
        except OSError as error:
            raise ns.NearsightError(f"{export} cannot be written ({error.strerror}).") from error
    if as_json:
        print_json(evaluation.to_dict())
    else:
        _print_evaluation(evaluation)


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
                f"{scores.seconds_per_query * 1000:.1f}",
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
    say(" ".join([evaluation.verdict, *evaluation.caveats]))
    for sweep in evaluation.sweeps:
        say(
            f"The best of its sweep is {sweep.chosen.label}; "
            f"on queries that did not choose it, expect a mAP of {sweep.held_out.map:.3f}."
        )
