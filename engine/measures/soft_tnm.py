"""Soft tNM: our variant of tNM, with fading neighbourhoods in place of tolerance classes.

Around each region of either image, it weighs how much of each image lies nearby, and takes the
smaller amount over the larger. With no sharp ε and no classes to find, it changes smoothly with
the pictures, ties less, and costs the same at any ε.
"""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.kernels.compiled import kernel
from nearsight.engine.kernels.points import Points, Stack, Terms, member
from nearsight.engine.measures.measure import Measure
from nearsight.engine.transport.ground import MOST_REGIONS, ground_squares


@kernel
def _votes(x: Points) -> Floats:
    """The square root of area: halfway between tNM's counts and EMD's areas."""
    votes, total = np.empty(len(x.mass)), 0.0
    for i in range(len(votes)):
        votes[i] = np.sqrt(x.mass[i])
        total += votes[i]
    for i in range(len(votes)):
        votes[i] /= total
    return votes


@kernel
def _closeness(x: Points, y: Points, epsilon: float) -> Floats:
    """(1 + d² / 2ε²)⁻⁴, which is 1 for equal regions and 0.2 at ε."""
    squares, reach = ground_squares(x, y), 2 * epsilon * epsilon + 1e-300
    flat = squares.reshape(-1)
    for k in range(len(flat)):
        flat[k] = (reach / (reach + flat[k])) ** 4
    return squares


@kernel
def _nearby(closeness: Floats, votes: Floats) -> Floats:
    """How much of the rows' image lies around each column's region."""
    amounts = np.zeros(closeness.shape[1])
    for i in range(len(votes)):
        row, vote = closeness[i], votes[i]
        for j in range(len(amounts)):
            amounts[j] += vote * row[j]
    return amounts


@kernel
def _terms(own: Floats, other: Floats, votes: Floats) -> Floats:
    """What each region adds to the distance. Each image's regions can add up to half of it."""
    terms = np.zeros(len(votes))
    for i in range(len(votes)):
        if votes[i]:
            terms[i] = votes[i] * abs(own[i] - other[i]) / max(own[i], other[i]) / 2
    return terms


def _point_terms(x: Points, y: Points, epsilon: float) -> tuple[Floats, Floats, Floats]:
    own, other = (_nearby(_closeness(it, x, epsilon), _votes(it)) for it in (x, y))
    return own, other, _terms(own, other, _votes(x))


@kernel
def _distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
    x_votes = _votes(query)
    x_around_x = _nearby(_closeness(query, query, terms.epsilon), x_votes)
    for place in range(len(chosen)):
        y = member(stack, chosen[place])
        y_votes, across = _votes(y), _closeness(query, y, terms.epsilon)
        y_around_y = _nearby(_closeness(y, y, terms.epsilon), y_votes)
        at_x = _terms(x_around_x, _nearby(across.T, y_votes), x_votes)
        at_y = _terms(y_around_y, _nearby(across, x_votes), y_votes)
        out[place, 0] = min(at_x.sum() + at_y.sum(), 1.0)


SOFT_TNM = Measure(
    "soft-tnm",
    "Soft tNM",
    "Asks, around each region, whether both images have as much that looks like it.",
    _distances,
    uses_epsilon=True,
    most_points=MOST_REGIONS,
    point_terms=_point_terms,
)
