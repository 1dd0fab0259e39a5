"""The tolerance nearness measure (paper 1, §6): classes of regions, weighed by their area."""

from functools import partial

from nearsight.engine.measures.measure import Measure
from nearsight.engine.tolerance.nearness import nearness_distances, nearness_terms

TNM = Measure(
    "tnm",
    "tNM",
    "Groups similar regions of both images, and asks how evenly each group is shared.",
    partial(nearness_distances, by_area=True),
    uses_epsilon=True,
    uses_size=True,
    class_terms=lambda z, members, ends, _, out: nearness_terms(z, members, ends, out, True),
)
