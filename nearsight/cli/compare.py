"""`nearsight compare`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument

import nearsight as ns
from nearsight.cli.app import (
    COLOURS,
    EPSILON,
    MEASURE,
    PROBES,
    ROUNDING,
    SIZE_WEIGHT,
    TILE,
    Exact,
    Json,
    app,
)
from nearsight.cli.output import print_json, say
from nearsight.cli.stopping import stoppable


@app.command()
@stoppable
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
    found = ns.compare(first, second, settings=settings)
    if as_json:
        outcome = {"distance": found.distance, "error": found.error, "exact": found.exact}
        print_json(asdict(found.settings) | outcome)
    else:
        doubt = "" if found.exact else f" ± {found.error:.2g}, an estimate"
        say(f"{found.distance:.6g}{doubt} ({found.settings.label})")
