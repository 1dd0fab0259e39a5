"""Checks on numbers that come from users, so that kernels never see a bad one."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from nearsight.engine.arrays import Floats
from nearsight.errors import NearsightError

LARGEST = 1e100  # Squares, and sums of them, stay finite.


def checked_array(values: ArrayLike, name: str) -> Floats:
    """A new float array with the same values, all of them finite."""
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise NearsightError(f"The {name} must be an array of numbers.") from error
    if not (np.abs(array) <= LARGEST).all():
        raise NearsightError(f"The {name} must be finite numbers of at most {LARGEST:g}, not NaN.")
    return array


def checked_rows(values: ArrayLike) -> Floats:
    """Points as an (n, d) array. A flat list is n points with one feature each."""
    rows = checked_array(values, "features")
    if rows.ndim not in (1, 2) or rows.size == 0:
        raise NearsightError(f"The features must have shape (n, d), not {rows.shape}.")
    return rows.reshape(len(rows), -1)


def _shown(value: object) -> str:
    return repr(value) if isinstance(value, str) else str(value)  # "5" must not look like 5.


def checked_amount(value: object, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= LARGEST:
        raise NearsightError(f"{name} must be a finite number, 0 or more, not {_shown(value)}.")
    return float(value)


def checked_count(value: object, name: str, most: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) <= most:
        raise NearsightError(
            f"{name} must be a whole number from 1 to {most:,}, not {_shown(value)}."
        )
    return int(value)
