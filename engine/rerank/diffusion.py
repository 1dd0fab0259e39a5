"""Re-order results by letting the best of them spread over a neighbour graph. No labels are used.

This is manifold ranking: the scores f solve (I − αS) f = seeds, where S is the graph's
symmetrically normalised adjacency matrix.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices
from nearsight.engine.batch import Batch
from nearsight.engine.devices import nearest

# On photos, 12 to 30 neighbours, 5 to 12 seeds and an α of 0.9 to 0.97 all score within 0.02.
NEIGHBOURS, SEEDS, ALPHA = 12, 8, 0.95
_CANDIDATES = 50
_ONE_WAY = 0.05  # The weight of a link that is not returned.
_STEPS = 60


def nearest_others(vectors: Array, count: int = _CANDIDATES) -> Indices:
    """For each image, the others with the nearest vectors, nearest first."""
    n = len(vectors)
    _, found = nearest(vectors, vectors, min(count + 1, n))
    itself = found == np.arange(n)[:, None]
    itself[~itself.any(axis=1), -1] = True  # It is one of very many copies.
    return np.reshape(found[~itself], (n, -1))


def nearest_of(batch: Batch, image: int, candidates: Indices) -> Indices:
    """The candidates that the measure itself puts nearest, which matters much more than k does."""
    distances = batch.distances(batch[image], candidates)[:, 0]
    return candidates.take(np.argsort(distances, kind="stable")[:NEIGHBOURS])


def neighbour_graph(neighbours: Indices) -> Any:
    """S from each image's nearest others, nearest first. Only ranks count, so any measure fits."""
    from scipy import sparse

    n, k = neighbours.shape
    weights = np.tile(1 / np.sqrt(np.arange(1, k + 1)), n)
    links = sparse.csr_array((weights, neighbours.ravel(), np.arange(n + 1) * k), shape=(n, n))
    graph = links.multiply(links.T) + _ONE_WAY * (links + links.T)
    scale = sparse.diags_array(1 / np.sqrt(np.maximum(graph.sum(axis=1), 1e-12)))
    return (scale @ graph @ scale).tocsr()


def scores_from(graph: Any, orders: Sequence[Indices]) -> Floats:
    """Each node's score, higher first. The first distinct nodes of each order are the seeds."""
    from scipy import sparse
    from scipy.sparse.linalg import cg

    seeds = np.zeros(graph.shape[0])
    for order in orders:
        firsts = list(dict.fromkeys(order.tolist()))[:SEEDS]
        seeds[firsts] += 1 / np.arange(1, len(firsts) + 1)
    if not seeds.any():
        return seeds
    scores, _ = cg(sparse.eye_array(len(seeds)) - ALPHA * graph, seeds, maxiter=_STEPS)
    return np.asarray(scores)
