"""Re-order results by letting the best of them spread over a neighbour graph. No labels are used.

This is manifold ranking: the scores f solve (I − αS) f = seeds, where S is the graph's
symmetrically normalised adjacency matrix.
"""

from typing import Any

import numpy as np

from engine.arrays import Array, Floats, Indices

NEIGHBOURS, SEEDS, ALPHA = 20, 5, 0.97
_STEPS = 60


def neighbour_graph(neighbours: Indices) -> Any:
    """S from each image's nearest others, nearest first. Only ranks count, so any measure fits."""
    from scipy import sparse

    n, k = neighbours.shape
    weights = np.tile(1 / np.sqrt(np.arange(1, k + 1)), n)
    links = sparse.csr_array((weights, neighbours.ravel(), np.arange(n + 1) * k), shape=(n, n))
    # Links that hold both ways count the most.
    graph = links.multiply(links.T) + 0.02 * (links + links.T)
    scale = sparse.diags_array(1 / np.sqrt(np.maximum(graph.sum(axis=1), 1e-12)))
    return (scale @ graph @ scale).tocsr()


def diffuse(graph: Any, order: Array) -> Floats:
    """A key for each image, lower first, given their `order` before diffusion."""
    from scipy import sparse
    from scipy.sparse.linalg import cg

    seeds = np.zeros(graph.shape[0])
    seeds[order[:SEEDS]] = 1 / np.arange(1, len(order[:SEEDS]) + 1)
    scores, _ = cg(sparse.eye_array(len(seeds)) - ALPHA * graph, seeds, maxiter=_STEPS)
    return -np.asarray(scores)
