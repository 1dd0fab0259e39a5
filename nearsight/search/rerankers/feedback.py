"""One order from several examples, wanted or not."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.ranking import rank
from nearsight.engine.rerank.feedback import PART_PUSH, WHOLE_PUSH, combine
from nearsight.loading.view import View
from nearsight.search.queries import Box, Words
from nearsight.search.rerankers.reranker import Ranking, Reranker


def combined(ranking: Ranking, values: Floats) -> Floats:
    """One key for each image, from a row of `values` for each of the ranking's examples."""
    examples = [*ranking.like, *ranking.unlike]
    words = np.array([isinstance(it.query, Words) for it in examples])
    boxed = any(isinstance(it.query, Box) for it in examples)
    return combine(values, ranking.wanted, words, PART_PUSH if boxed else WHOLE_PUSH)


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
