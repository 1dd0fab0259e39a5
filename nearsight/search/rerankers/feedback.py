"""One order from several examples, wanted or not."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.ranking import rank
from nearsight.engine.rerank.feedback import combine
from nearsight.loading.view import View
from nearsight.search.queries import Words
from nearsight.search.rerankers.reranker import Ranking, Reranker


def combined(ranking: Ranking, values: Floats) -> Floats:
    """One key for each image, from a row of `values` for each of the ranking's examples."""
    words = [isinstance(it.query, Words) for it in [*ranking.like, *ranking.unlike]]
    return combine(values, ranking.wanted, np.array(words))


def _reorder(_: View, ranking: Ranking) -> Indices:
    distances, _errors, gaps = ranking.measured
    ties = np.where(ranking.own, -np.inf, combined(ranking, gaps))
    return rank(combined(ranking, distances), ties, ranking.contents)


FEEDBACK = Reranker(
    "feedback",
    "Near any wanted example, and not near the unwanted ones.",
    lambda _, candidates: candidates,
    _reorder,
)
