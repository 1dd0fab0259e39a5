"""Try a freshly compiled network on a question whose answer is known.

Now and then OpenVINO has given a network that runs, and is wrong. Its values must never be stored.
`scripts/experiments/answers.py` records the answers.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from nearsight.engine.arrays import Singles
from nearsight.engine.models.graph import Graph

Run = Callable[[Sequence[Singles]], Singles]

FILE = Path(__file__).with_name("answers.npz")
_AGREEING = 0.99  # A cosine. Rounding keeps it above 0.998, and one wrong matrix gave 0.7 to 0.97.


def key_of(repository: str, graph: Graph) -> str:
    return f"{repository.partition('/')[2]} {graph.inputs}"


def answer(run: Run, graph: Graph) -> Singles:
    """The mean row of its result for some fixed noise, at length 1."""
    shapes = ([length or 1 for length in shape] for shape in graph.inputs.values())
    random = np.random.RandomState(0)
    found = run([random.uniform(-1, 1, shape).astype(np.float32) for shape in shapes])
    mean = found.reshape(-1, found.shape[-1]).mean(axis=0)
    return np.asarray(mean / np.linalg.norm(mean))


def is_right(run: Run, repository: str, graph: Graph, at_once: int) -> bool:
    """It is asked `at_once` times together, since each core has a copy of its own."""
    with np.load(FILE) as known:
        right = known[key_of(repository, graph)]
    with ThreadPoolExecutor(at_once) as threads:
        found = threads.map(answer, [run] * at_once, [graph] * at_once)
        return all(np.vdot(it, right) > _AGREEING for it in found)
