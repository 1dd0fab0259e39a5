"""How users add a probe or a measure of their own."""

import re
from collections.abc import Callable
from typing import get_args

from numpy.typing import ArrayLike

from nearsight.engine.arrays import Floats, Indices
from nearsight.engine.checks import checked_amount, checked_array
from nearsight.engine.kernels.points import Points, Stack, Terms, member
from nearsight.engine.measures import MEASURES
from nearsight.engine.measures.measure import Measure, Parts
from nearsight.engine.probes import PROBE_SETS, PROBES
from nearsight.engine.probes.probe import Probe
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.signature import Signature
from nearsight.errors import NearsightError


def _check_new(name: str, taken: set[str], function: object) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"[a-z][a-z0-9_-]*", name)) or name in taken:
        raise NearsightError(f'"{name}" must be a new name in lower-case letters, digits and "-".')
    if not callable(function):
        raise NearsightError(f'"{name}" needs a function, not {type(function).__name__}.')


def register_probe(
    name: str, compute: Callable[[Partition], ArrayLike], scale: float = 1.0, summary: str = ""
) -> None:
    """Add a probe for this process.

    Args:
        name: What `probes` calls it. Collections store its values under this name, so give it a
            new one when you change it.
        compute: Gives one value for each part of a `Partition`.
        scale: How widely its values spread. They are divided by this.
        summary: A sentence on what it sees.

    Example:
        >>> ns.register_probe("blue", lambda parts: parts.mean(parts.rgb[..., 2]), scale=255)
    """
    _check_new(name, {*PROBES, *PROBE_SETS}, compute)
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
    """Add a measure for this process.

    Args:
        name: What `measure` calls it.
        distance: Takes two signatures, sorted and with equal rows merged. It gives 0 or more.
        parts: What the signatures describe: "regions", "tiles" or "colours".
        symmetric: False if the order of a pair matters.
        summary: A sentence on what it does.

    Example:
        >>> ns.register_measure("counts", lambda a, b: abs(len(a) - len(b)))
    """
    _check_new(name, set(MEASURES), distance)
    if parts not in get_args(Parts):
        raise NearsightError(f"The parts must be one of {', '.join(get_args(Parts))}.")

    def distances(query: Points, stack: Stack, chosen: Indices, terms: Terms, out: Floats) -> None:
        asked = Signature(query.rows, query.mass)
        for place, index in enumerate(chosen):
            found = distance(asked, Signature(*member(stack, index)[:2]))
            out[place, 0] = checked_amount(found, f'The distance from "{name}"')

    MEASURES[name] = Measure(name, name, summary, distances, parts, symmetric=symmetric)
