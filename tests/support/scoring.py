"""Evaluations of rankings that a test makes up, so that no picture has to be measured."""

import numpy as np

import nearsight as ns
from nearsight.evaluate.plan import Plan
from nearsight.index_store.runs import RankingRow

CATEGORIES = np.repeat(["a", "b", "c"], [10, 20, 30])


def made_up(*measures):
    """An evaluation, and for each measure and query the categories of the hits in order.

    Each measure ranks better than the one before it.
    """
    random, count = np.random.RandomState(0), len(CATEGORIES)
    rows, found = [], np.empty((len(measures), count, count - 1), CATEGORIES.dtype)
    for setting, query in np.ndindex(found.shape[:2]):
        own, others = str(CATEGORIES[query]), np.delete(CATEGORIES, query)
        distances = random.normal(size=count - 1) - (setting + 1) / 2 * (others == own)
        hits = found[setting, query] = others[np.argsort(distances)]
        ranks = (np.flatnonzero(hits == own) + 1).tolist()
        rows.append(RankingRow(setting, f"{query}.png", own, ranks, hits[:20].tolist(), 0.1, True))
    plan = Plan(tuple(ns.Settings(it).resolved() for it in measures), count, count, "")
    return ns.Evaluation.of(ns.Run("run", 0, plan, len(rows)), rows), found
