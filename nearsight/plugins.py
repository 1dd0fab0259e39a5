"""How users add a probe or a measure of their own."""

import re
from collections.abc import Callable

from numpy.typing import ArrayLike

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.checks import checked_amount, checked_array
from nearsight.engine.kernels.points import Points, Stack, member
from nearsight.engine.measures import MEASURES
from nearsight.engine.measures.measure import Measure, Parts, Terms
from nearsight.engine.probes import PROBE_SETS, PROBES
from nearsight.engine.probes.probe import Probe
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError


def _check_new(name: str, taken: set[str]) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name) or name in taken:
        raise NearsightError(f'"{name}" must be a new name in lower-case letters, digits and "-".')


def register_probe(
    name: str, compute: Callable[[Partition], ArrayLike], scale: float = 1.0, summary: str = ""
) -> None:
    """Add a probe for this process. `compute` gives one value a part; `scale` is their spread.

    Collections store its values under its name, so give it a new name when you change it.
    """
    _check_new(name, {*PROBES, *PROBE_SETS})
    if checked_amount(scale, "The scale") == 0:
        raise NearsightError("The scale must be more than 0.")

    def checked(parts: Partition) -> Floats:
        values = checked_array(compute(parts), f'values of "{name}"')
        if values.size != len(parts.areas):
            raise NearsightError(f'The probe "{name}" must give one value for each part.')
        return values

    PROBES[name] = Probe(name, summary, checked, 0, scale, PROBES["l"].tolerance)


def register_measure(
    name: str,
    distance: Callable[[Signature, Signature], float],
    parts: Parts = "regions",
    symmetric: bool = True,
    summary: str = "",
) -> None:
    """Add a measure for this process. Its signatures come sorted, with equal rows merged."""
    _check_new(name, set(MEASURES))

    def distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
        asked = Signature(query.rows, query.mass)
        for place, index in enumerate(chosen):
            found = distance(asked, Signature(*member(stack, index)[:2]))
            out[place, 0] = checked_amount(found, f'The distance from "{name}"')

    MEASURES[name] = Measure(name, name, summary, distances, parts, symmetric=symmetric)
