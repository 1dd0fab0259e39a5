"""Place sketches on a plane, so that similar images lie close together."""

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.devices import nearest
from nearsight.engine.threads import on_new_thread

LANDMARKS = 2000
_ANCHORS = 3


def embed(sketches: Floats) -> Floats:
    """t-SNE, seeded. Fewer than four distinct sketches just go on a line."""
    from sklearn.manifold import TSNE

    distinct, inverse = np.unique(sketches, axis=0, return_inverse=True)
    if len(distinct) < 4:
        return np.column_stack([inverse, np.zeros(len(inverse))])
    tsne = TSNE(perplexity=min(30, (len(distinct) - 1) / 3), max_iter=500, random_state=0, n_jobs=1)
    return np.asarray(on_new_thread(tsne.fit_transform, distinct), np.float64)[inverse]


def place(sketches: Floats, landmarks: Floats, points: Floats) -> Floats:
    """Put each sketch among the `points` of its nearest landmarks."""
    squares, found = nearest(sketches, landmarks, min(_ANCHORS, len(landmarks)))
    weights = (np.maximum(squares.astype(np.float64), 0) + 1e-9) ** -3
    return np.asarray(
        np.einsum("nk,nkc->nc", weights / weights.sum(axis=1, keepdims=True), points[found])
    )
