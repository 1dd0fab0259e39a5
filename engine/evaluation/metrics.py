"""Scores of one ranking. `ranks` holds the places of the relevant images, ascending from 1."""

import numpy as np

from nearsight.engine.arrays import Floats, Indices

RECALL_LEVELS = np.arange(1, 101) / 100


def precisions(ranks: Indices) -> Floats:
    """The precision at the moment that each relevant image is retrieved."""
    return np.arange(1, len(ranks) + 1) / ranks


def average_precision(ranks: Indices) -> float:
    return float(precisions(ranks).mean())


def precision_at(ranks: Indices, k: int, ranked: int) -> float:
    """The relevant share of the first `k`, or of all `ranked` images if they are fewer."""
    return int(np.count_nonzero(ranks <= k)) / min(k, ranked)


def recall_at(ranks: Indices, k: int) -> float:
    """The share of the relevant images that are among the first `k`."""
    return float(np.mean(ranks <= k))


def ndcg(ranks: Indices) -> float:
    """Discounted cumulative gain over the whole ranking, as a share of the best possible."""
    ideal = np.arange(1, len(ranks) + 1)
    return float((1 / np.log2(1 + ranks)).sum() / (1 / np.log2(1 + ideal)).sum())


def hits_before_miss(ranks: Indices) -> int:
    return int(np.count_nonzero(ranks == np.arange(1, len(ranks) + 1)))


def precision_curve(ranks: Indices) -> Floats:
    """The precision when recall first reaches each of `RECALL_LEVELS`, with no interpolation."""
    levels = len(RECALL_LEVELS)
    needed = -(-np.arange(1, levels + 1) * len(ranks) // levels)
    return precisions(ranks)[needed - 1]
