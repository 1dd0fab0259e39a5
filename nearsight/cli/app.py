"""The Typer application, and the options that several commands share."""

import shlex
from typing import Annotated

import typer
from typer import Option

import nearsight as ns
from nearsight.cli.output import note

app = typer.Typer(
    help="Search image collections by example, and see why the results match.\n\n"
    "Start with: nearsight demo, then nearsight serve.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"Nearsight {version('nearsight')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """The options that come before any command."""


BY = Option(
    "--by",
    metavar="WAY",
    help="look (colours, textures and layout), subject (the same kind of thing), object (this "
    "very thing) or auto. A search with no other setting is by auto.",
)
MEASURE = Option(
    "--measure",
    metavar="M",
    help="On regions: tnm, emd, irm, soft-tnm. "
    "On tiles: tile-nm, tile-hausdorff, hausdorff. "
    "On dominant colours: pmhd.",
)
PROBES = Option(
    "--probes",
    metavar="P",
    help="A set (perceptual, the default; paper; subject; semantic) or probes joined by commas, "
    "such as l,a,b. Tile measures default to norm-g,pal.",
)
EPSILON = Option(
    "--epsilon", metavar="E", help="How far apart two parts may be and still count as alike."
)
TILE = Option("--tile", metavar="PIXELS", help="The side of a tile (default 10).")
COLOURS = Option("--colours", metavar="K", help="The number of dominant colours (default 10).")
ROUNDING = Option(
    "--rounding", metavar="R", help="The grid for tile probes (default a tenth of ε; 0 for none)."
)
RERANK = Option(
    "--rerank",
    metavar="R",
    help='Re-order by these, joined by commas: neighbours, geometry, diffusion, or "".',
)
SIZE_WEIGHT = Option(
    "--size-weight", metavar="W", help="How much a region's size counts as a feature in tNM."
)

Name = Annotated[str, Option("--collection", "-c", metavar="NAME", help="The collection's name.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
Exact = Annotated[bool, Option("--exact", help="Use no shortlist and no estimate.")]
Where = Annotated[
    list[str] | None,
    Option(
        metavar="TEST",
        help='Only the images that pass, such as "taken>=2019" or "title~harbour". Use =, !=, <, '
        '<=, >, >=, or ~ for "contains". Several must all hold.',
    ),
]
Shortlist = Annotated[int | None, Option(metavar="N", help="Measure only the N likeliest images.")]
Diffuse = Annotated[
    bool | None,
    Option("--diffuse/--no-diffuse", help="Re-order results over the neighbour graph, or do not."),
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Compute on the workers of this Dask scheduler.")
]


def opened(name: str) -> "ns.Collection":
    """A collection to ask something of. If it is only partly indexed, that is said."""
    collection = ns.Collection.open(name)
    if collection.unfinished:
        command = shlex.join(["nearsight", "index", "-c", collection.name])
        note(f"This collection is only partly indexed. Unless that is under way, run: {command}")
    return collection


def check_exclusive(exact: bool, shortlist: object) -> None:
    if exact and shortlist is not None:
        raise typer.BadParameter("--exact and --shortlist exclude each other.")
