"""What a probe and a probe set are: rows of the tables in `engine.probes`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from nearsight.engine.arrays import Floats
from nearsight.engine.segmentation.partition import Partition


@dataclass(frozen=True)
class Probe:
    """One real value for each part of a picture: column `column` of what `compute` returns.

    Probes that share a `compute` share one call of it. Signatures hold the value over `scale`.
    `tolerance` is this probe's share of the default ε, for a list of probes that is no named set.
    """

    name: str
    summary: str
    compute: Callable[[Partition], Floats]
    column: int = 0
    scale: float = 1.0
    tolerance: float = 0.07


@dataclass(frozen=True)
class ProbeSet:
    """Probes by name, each with the constant that it is divided by, and defaults for tNM."""

    name: str
    summary: str
    scales: Mapping[str, float]
    epsilon: float
    size_weight: float
