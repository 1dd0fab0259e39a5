"""One order from several examples, wanted or not."""

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.ranking import rank
from nearsight.engine.rerank.feedback import combine
from nearsight.loading.view import View
from nearsight.search.rerankers.reranker import Ranking, Reranker


def _reorder(_: View, ranking: Ranking) -> Indices:
    keys, gaps = (
        combine(values[: ranking.wanted], values[ranking.wanted :], ranking.repulsion)
        for values in (ranking.measured.distances, ranking.measured.gaps)
    )
    return rank(keys, np.where(ranking.own, -1, gaps), ranking.contents)


FEEDBACK = Reranker(
    "feedback",
    "Near any wanted example, and far from the unwanted ones.",
    lambda _, candidates: candidates,
    _reorder,
)
