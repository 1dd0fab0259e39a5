"""Each measure as its paper defines it: slow, obvious, and sharing no code with the engine."""

import igraph
import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

import nearsight as ns


def random_signature(random, most=25, width=3, grid=None):
    """With `grid`, features are whole numbers below it, which makes for ties and equal rows."""
    n = random.integers(1, most + 1)
    if grid:
        return ns.Signature(random.integers(0, grid, (n, width)), random.integers(1, 4, n))
    return ns.Signature(random.random((n, width)), random.random(n) ** 3 + 1e-6)


def cliques(points, epsilon):
    near = cdist(points, points) <= epsilon * (1 + 1e-9)
    graph = igraph.Graph(len(points), np.argwhere(np.triu(near, 1)).tolist())
    return [np.array(sorted(clique)) for clique in graph.maximal_cliques()]


def nearness(a, b, epsilon, size_weight=0.0, by_area=True):
    weights = np.concatenate([a.weights, b.weights])
    points = np.column_stack([np.vstack([a.features, b.features]), size_weight * weights])
    shared = total = 0
    for members in cliques(points, epsilon):
        sides = (members < len(a)).sum(), (members >= len(a)).sum()
        weight = weights[members].sum() if by_area else len(members)
        shared, total = shared + weight * min(sides) / max(sides), total + weight
    return 1 - shared / total


def transport(a, b, share=1.0):
    """The linear programme. With a `share` under 1, `b` has room to spare."""
    n, m = len(a), len(b)
    found = linprog(
        cdist(a.features, b.features).ravel(),
        A_eq=np.kron(np.eye(n), np.ones(m)),
        b_eq=a.weights,
        A_ub=np.kron(np.ones(n), np.eye(m)),
        b_ub=b.weights / share + 1e-12,
        options={"primal_feasibility_tolerance": 1e-10},
    )
    return found.fun


def irm(a, b):
    costs, left, right, total = cdist(a.features, b.features), [*a.weights], [*b.weights], 0
    for i, j in zip(*np.unravel_index(np.argsort(costs, axis=None), costs.shape), strict=True):
        amount = min(left[i], right[j])
        left[i], right[j], total = left[i] - amount, right[j] - amount, total + amount * costs[i, j]
    return total


def hausdorff(x, y):
    costs = cdist(x, y)
    return max(costs.min(axis=0).max(), costs.min(axis=1).max())


def class_hausdorff(a, b, epsilon):
    points, far, total = np.vstack([a.features, b.features]), 0, 0
    for members in cliques(points, epsilon):
        x, y = points[members[members < len(a)]], points[members[members >= len(a)]]
        far += len(members) * (hausdorff(x, y) / epsilon if len(x) and len(y) else 1)
        total += len(members)
    return far / total


def pmhd(a, b):
    costs = cdist(a.features, b.features) / np.minimum.outer(a.weights, b.weights)
    return max(a.weights @ costs.min(axis=1), b.weights @ costs.min(axis=0))


def soft_nearness(a, b, epsilon):
    points, votes = np.vstack([a.features, b.features]), [it.weights**0.5 for it in (a, b)]
    votes = [it / it.sum() for it in votes]
    closeness = (1 + cdist(points, points) ** 2 / (2 * epsilon**2)) ** -4
    of_a, of_b = closeness[:, : len(a)] @ votes[0], closeness[:, len(a) :] @ votes[1]
    return 1 - np.concatenate(votes) @ (np.minimum(of_a, of_b) / np.maximum(of_a, of_b)) / 2
