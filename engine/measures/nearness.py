"""The nearness measures: how evenly tolerance classes are split between two images.

tNM (paper 1, equation 6.1) weighs each class by the area of its regions (equation 6.2). NM
(paper 2, equation 2) weighs it by its number of tiles. Both take the ratio of *counts*.
"""

from functools import partial

import numpy as np

from engine.arrays import Floats, Indices
from engine.compiled import kernel, kernel_step
from engine.measures.measure import Measure, Terms
from engine.points import Points, Stack, member
from engine.tolerance.average import add_term, finish_mean, next_term, start_mean
from engine.tolerance.enumerator import class_size
from engine.tolerance.graph import Union, are_near, tolerance_graph, union

# Near sets are below 1 (paper 1, Corollary 1), even if no shared class was sampled.
_BELOW_ONE = float(np.nextafter(1.0, 0.0))


@kernel_step
def weight_and_ratio(z: Union, members: Indices, by_area: bool) -> tuple[float, float]:
    """A class's weight W, and the smaller of its two sides' counts over the larger."""
    mass = in_x = in_y = 0.0
    for place in range(len(members)):
        vertex = np.uint64(members[place])
        mass, in_x, in_y = mass + z.mass[vertex], in_x + z.in_x[vertex], in_y + z.in_y[vertex]
    return (mass if by_area else in_x + in_y), min(in_x, in_y) / max(in_x, in_y)


@kernel
def _distances(
    query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats, by_area: bool
) -> None:
    for place in range(len(chosen)):
        z = union(query, member(stack, chosen[place]))
        graph = tolerance_graph(z.rows, terms.epsilon)
        out[place, 0] = 1.0
        if are_near(z, graph):
            mean = start_mean(graph, terms.exact)
            while next_term(mean):
                weight, ratio = weight_and_ratio(
                    z, mean.walk.members[: class_size(mean.walk)], by_area
                )
                add_term(mean, weight, ratio)
            nearness, out[place, 1] = finish_mean(mean)
            out[place, 0] = _BELOW_ONE if nearness < 1 - _BELOW_ONE else 1 - nearness


@kernel
def _class_terms(z: Union, members: Indices, ends: Indices, out: Floats, by_area: bool) -> None:
    for k in range(len(ends)):
        vertices = members[ends[k - 1] if k else 0 : ends[k]]
        out[k, 0], out[k, 1] = weight_and_ratio(z, vertices, by_area)
        out[k, 2] = 1 - out[k, 1]


TNM = Measure(
    "tnm",
    "tNM",
    "Groups similar regions of both images, and asks how evenly each group is shared.",
    partial(_distances, by_area=True),
    uses_epsilon=True,
    uses_size=True,
    class_terms=lambda z, members, ends, _, out: _class_terms(z, members, ends, out, True),
)
TILE_NM = Measure(
    "tile-nm",
    "Tile NM",
    "Groups similar square tiles of both images, and asks how evenly each group is shared.",
    partial(_distances, by_area=False),
    parts="tiles",
    uses_epsilon=True,
    class_terms=lambda z, members, ends, _, out: _class_terms(z, members, ends, out, False),
)
