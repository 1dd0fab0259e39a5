"""Which parts of a pair have a look-alike in the other image."""

from scipy.spatial.distance import cdist

from engine.arrays import Indices
from engine.measures.batch import Batch
from engine.tolerance.graph import SLACK
from nearsight.explaining import Explanation


def counterparts(explanation: Explanation) -> tuple[Indices, Indices]:
    """The parts of each image within ε of a part of the other: those in a shared class."""
    settings = explanation.settings
    x, y = (Batch.of([it.signature], settings) for it in (explanation.left, explanation.right))
    alike = cdist(x[0].rows, y[0].rows) <= (settings.epsilon or 0.0) * (1 + SLACK)
    return alike.any(axis=1)[x.places].nonzero()[0], alike.any(axis=0)[y.places].nonzero()[0]
