import numpy as np
import pytest

from nearsight.engine.rerank import diffusion


def test_diffusion_solves_its_linear_system_and_follows_a_chain():
    along = np.linspace(0, 10, 60)
    points = np.column_stack([np.tile(along, 2), np.repeat([0, 2], 60)])
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    graph = diffusion.neighbour_graph(np.argsort(distances, axis=1)[:, 1:7])
    order = np.argsort(distances[0])
    keys = -diffusion.scores_from(graph, [order])
    seeds = np.zeros(120)
    seeds[order[: diffusion.SEEDS]] = 1 / np.arange(1, diffusion.SEEDS + 1)
    right = np.linalg.solve(np.eye(120) - diffusion.ALPHA * graph.toarray(), seeds)
    assert -keys == pytest.approx(right, abs=1e-2)
    assert (order[:40] >= 60).any()
    assert (np.argsort(keys)[:40] < 60).all()
