"""What a measure is: a row of the table `MEASURES`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.points import Points, Stack, Terms
from nearsight.engine.tolerance.graph import MOST_POINTS, Union
from nearsight.engine.transport.greedy import Matching

Parts = Literal["regions", "tiles", "colours"]


# (query, stack, which of its signatures, terms, out). Writes each pair's distance to `out[i, 0]`
# and, for an estimate, its standard error to `out[i, 1]`.
Distances = Callable[[Points, Stack, Indices, Terms, Floats], None]
# (union, all classes' vertices end to end, where each ends, ε, out). Writes each class's weight,
# ratio and own distance to a row of `out`. The measure is the weighted mean of those distances.
ClassTerms = Callable[[Union, Indices, Indices, float, Floats], None]
# (x, y, ε). For each point of x: how much of x and of y lies around it, and what it adds.
PointTerms = Callable[[Points, Points, float], tuple[Floats, Floats, Floats]]


@dataclass(frozen=True)
class Measure:
    """A distance between signatures, computed for one query against many."""

    name: str
    title: str
    summary: str
    distances: Distances
    parts: Parts = "regions"
    uses_epsilon: bool = False
    uses_size: bool = False  # Each region's size is one more coordinate.
    above_emd: bool = False  # Never below EMD, so EMD's lower bounds can rule images out.
    symmetric: bool = True
    most_points: int = MOST_POINTS
    # How a distance is explained, if it can be.
    class_terms: ClassTerms | None = None
    matching: Callable[[Points, Points], Matching] | None = None
    point_terms: PointTerms | None = None
