"""The nearness measure (paper 2, equation 2): classes of tiles, weighed by their number."""

from functools import partial

from nearsight.engine.measures.measure import Measure
from nearsight.engine.tolerance.nearness import nearness_distances, nearness_terms

TILE_NM = Measure(
    "tile-nm",
    "Tile NM",
    "Groups similar square tiles of both images, and asks how evenly each group is shared.",
    partial(nearness_distances, by_area=False),
    parts="tiles",
    uses_epsilon=True,
    class_terms=lambda z, members, ends, _, out: nearness_terms(z, members, ends, out, False),
)
