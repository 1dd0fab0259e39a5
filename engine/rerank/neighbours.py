"""Weigh an image's distance together with how well it is linked to the first results.

Diffusion alone follows the links even where they lead away from the few real matches. Here the
distances keep a say, which grows for those that stand out from the crowd.
"""

from typing import Any

import numpy as np

from nearsight.engine.arrays import Floats, Singles
from nearsight.engine.rerank.diffusion import nearest_others, neighbour_graph

_LINKS, _IMAGES_FOR_EACH_LINK = 24, 10
FEWEST_IMAGES = 3 * _IMAGES_FOR_EACH_LINK  # Fewer say too little about one another.
# The crowd is the results between these places, and the unit of distance is its depth.
_CROWD = (10, 50)
# How much a unit of distance counts against the logarithm of the diffusion's score. A box or
# words say less about whole pictures' neighbours, so their distances count for more.
WHOLE, PART = 0.2, 4.0
# A result more than a unit ahead of the crowd is a clear match. Each further unit counts so much.
_CLEAR_LEAD = 1.0
_UNREACHED = 1e-6


def graph_of(vectors: Singles) -> Any:
    """Link each image to those with the nearest vectors."""
    links = min(_LINKS, len(vectors) // _IMAGES_FOR_EACH_LINK)
    return neighbour_graph(nearest_others(vectors, links))


def fuse(keys: Floats, wanted: Floats, unwanted: Floats, weight: float) -> Floats:
    """New keys, lower first, from the old ones and the diffusion scores of the examples.

    An image pays for an unwanted score only as far as that exceeds its wanted one.
    """
    first, last = np.sort(keys)[np.minimum(_CROWD, [len(keys) // 4, len(keys) * 3 // 4])]
    standing = (keys - first) / max(last - first, 1e-3 * np.ptp(keys), 1e-12)
    drawn, pushed = (np.log(np.maximum(it, 0) + _UNREACHED) for it in (wanted, unwanted))
    lead = _CLEAR_LEAD * np.maximum(-1 - standing, 0)
    return np.asarray(weight * standing - lead - drawn + np.maximum(pushed - drawn, 0))
