"""Nearness: how evenly tolerance classes are split between two images.

tNM (paper 1, equation 6.1) weighs each class by the area of its regions (equation 6.2). NM
(paper 2, equation 2) weighs it by its number of tiles. Both take the ratio of *counts*.
"""

import numpy as np

from nearsight.engine.arrays import Floats, Indices, Mask
from nearsight.engine.kernels.compiled import kernel, kernel_step
from nearsight.engine.kernels.points import Points, Stack, Terms, member
from nearsight.engine.kernels.squares import in_lanes
from nearsight.engine.tolerance.average import (
    Mean,
    add_term,
    finish_mean,
    next_term,
    start_mean,
    start_sum,
)
from nearsight.engine.tolerance.border import (
    BORDER_BUDGET,
    Listed,
    border,
    own_classes,
    subset,
    unshared_weight,
)
from nearsight.engine.tolerance.enumerator import class_size, over_budget
from nearsight.engine.tolerance.graph import Union, tolerance_graph, union

# Near sets are below 1 (paper 1, Corollary 1), even if no shared class was sampled.
_BELOW_ONE = float(np.nextafter(1.0, 0.0))
_NARROW = 0.6  # With more of the points on the border than this, the whole union is as quick.


@kernel_step
def weight_and_ratio(z: Union, members: Indices, by_area: bool) -> tuple[float, float]:
    """A class's weight W, and the smaller of its two sides' counts over the larger."""
    mass = in_x = in_y = 0.0
    for place in range(len(members)):
        vertex = np.uint64(members[place])
        mass, in_x, in_y = mass + z.mass[vertex], in_x + z.in_x[vertex], in_y + z.in_y[vertex]
    return (mass if by_area else in_x + in_y), min(in_x, in_y) / max(in_x, in_y)


@kernel
def _sums(z: Union, mean: Mean, by_area: bool, shared_only: bool) -> None:
    while next_term(mean):
        weight, ratio = weight_and_ratio(z, mean.walk.members[: class_size(mean.walk)], by_area)
        add_term(mean, weight if ratio or not shared_only else 0.0, ratio)


@kernel
def _whole(x: Points, y: Points, terms: Terms, by_area: bool) -> tuple[float, float]:
    """The nearness and its error, from all the classes of the union."""
    z = union(x, y)
    graph = tolerance_graph(z.rows, terms.epsilon)
    mean = start_mean(graph, terms.exact)
    _sums(z, mean, by_area, False)
    return finish_mean(mean)


@kernel
def _by_border(
    x: Points, of_x: Listed, y: Points, on_x: Mask, on_y: Mask, terms: Terms, by_area: bool
) -> float:
    """The nearness, from the classes of the border and each side's own. NaN if they are many.

    It is minus infinity if the pair is past the cutoff even before the classes of `y` are found.
    """
    z = union(subset(x, on_x), subset(y, on_y))
    graph = tolerance_graph(z.rows, terms.epsilon)
    mean = start_sum(graph, BORDER_BUDGET)
    _sums(z, mean, by_area, True)
    if over_budget(mean.walk):
        return np.nan
    shared, scored = mean.sums[0, 0], mean.sums[0, 1]
    x_weights, y_weights = (x.mass, y.mass) if by_area else (x.copies, y.copies)
    x_alone = unshared_weight(of_x, x_weights, on_x, z.in_x, z.in_y, graph)
    inland = 0.0  # Each point away from the border is in one unshared class at least.
    for j in range(len(on_y)):
        inland += 0.0 if on_y[j] else y_weights[j]
    if scored < (1 - terms.cutoff) * (shared + x_alone + inland):
        return -np.inf
    of_y = own_classes(y, terms.epsilon)
    if len(of_y.ends) == 0:
        return np.nan
    y_alone = unshared_weight(of_y, y_weights, on_y, z.in_y, z.in_x, graph)
    return float(scored / (shared + (x_alone + y_alone)))


@kernel
def nearness_distances(
    query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats, by_area: bool
) -> None:
    groups, own, listed = in_lanes(query.rows, np.nan), Listed(chosen[:0], chosen[:0]), False
    for place in range(len(chosen)):
        other = member(stack, chosen[place])
        on_x, on_y, share = border(groups, len(query.mass), other.rows, terms.epsilon)
        out[place, 0], nearness = 1.0, np.nan
        if share == 0:
            continue
        if share <= _NARROW and not listed:
            own, listed = own_classes(query, terms.epsilon), True
        if share <= _NARROW and len(own.ends):
            nearness = _by_border(query, own, other, on_x, on_y, terms, by_area)
        if np.isnan(nearness):
            nearness, out[place, 1] = _whole(query, other, terms, by_area)
        out[place, 0] = _BELOW_ONE if 0 <= nearness < 1 - _BELOW_ONE else 1 - nearness


@kernel
def nearness_terms(z: Union, members: Indices, ends: Indices, out: Floats, by_area: bool) -> None:
    for k in range(len(ends)):
        vertices = members[ends[k - 1] if k else 0 : ends[k]]
        out[k, 0], out[k, 1] = weight_and_ratio(z, vertices, by_area)
        out[k, 2] = 1 - out[k, 1]
