"""What the pipeline makes of one picture, step by step."""

from dataclasses import dataclass

from nearsight.engine.arrays import Array, Indices, Mask, PartMap, Pixels, Singles
from nearsight.engine.batch import Batch
from nearsight.engine.pipeline import base_recipe, cut
from nearsight.engine.probes.paper import texture_stages
from nearsight.engine.segmentation.bandwidth import bandwidths
from nearsight.engine.settings import Settings
from nearsight.engine.tolerance.classes import membership_counts
from nearsight.engine.tolerance.graph import tolerance_graph
from nearsight.explanation.side import Side
from nearsight.files.pictures import ImageSource, read_picture


@dataclass(frozen=True, eq=False)
class Stages:
    """The maps of paper 1, Fig. 5, with the bandwidths and the regions, at the working size."""

    picture: Pixels
    range: Singles
    edges: Mask
    dilated: Mask
    texture: Singles
    lab: Singles
    bandwidth: Singles
    regions: PartMap


def stages(image: ImageSource) -> Stages:
    """Each map on the way from a picture to its regions.

    Args:
        image: A path, bytes, a PIL image or an array.

    Example:
        >>> ns.stages("cat.jpg").regions.max()
    """
    parts = cut(read_picture(image).rgb, base_recipe())
    maps = vars(texture_stages(parts.lab[0]))
    return Stages(
        parts.rgb, **maps, lab=parts.lab, bandwidth=bandwidths(parts.lab), regions=parts.labels
    )


@dataclass(frozen=True, eq=False)
class TileClasses:
    """Paper 2, Fig. 6, with one cell for each tile.

    `equivalence` numbers the sets of tiles with one description, in order of that description.
    `memberships` counts the tolerance classes that each tile is in.
    """

    equivalence: Indices
    memberships: Indices
    settings: Settings


def tile_classes(
    image: ImageSource,
    probes: str = "grey",
    tile: int | None = None,
    epsilon: float | None = None,
    rounding: float | None = None,
) -> TileClasses:
    """Cut one picture into squares, and group those that look alike.

    Args:
        image: A path, bytes, a PIL image or an array.
        probes: What is looked at in each square, joined by commas.
        tile: The side of a square in pixels. By default 10.
        epsilon: How far apart two squares may be and still count as alike. By default 0.1.
        rounding: The grid that values are rounded to first. By default a tenth of ε.

    Example:
        >>> ns.tile_classes("cat.jpg", tile=20).memberships.max()
    """
    settings = Settings("tile-nm", probes, epsilon, tile=tile, rounding=rounding).resolved()
    picture = read_picture(image).rgb
    batch = Batch.of([Side.of(picture, settings).signature], settings)
    counts = membership_counts(tolerance_graph(batch.stack.rows, settings.epsilon or 0.0))
    cells: Array = batch.places.reshape(-(-len(picture) // (settings.tile or 1)), -1)
    return TileClasses(cells, counts[cells], settings)
