"""Find the likeliest copies in a crowd of look-alikes, such as receipts on one form.

Their outlines are all the same, and a trim changes more than another total does. So each is lined
up once with one of them. What then still differs is compared, for all pairs, in a matrix product.
"""

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Indices, Singles
from nearsight.engine.copies.alignment import WHOLE, inverse, line_up, shared, smooth
from nearsight.engine.opencv import cv2

_COARSER = 1, 4, 4  # For lightness and the two planes of colour.
_VALUES = 1 << 25  # A crowd's marks hold at most this many.
_FITS = 0.3  # Of the detail, at most this share differs between two pictures on one form.


class Form:
    """The picture that the `count` members of a crowd are lined up with, at `side` pixels."""

    def __init__(self, picture: Image.Image, count: int, side: int) -> None:
        self._picture, self._side, self._planes = picture, side, _planes(picture, side)
        length = sum(plane.size for plane in self._planes)
        self._detail = _detail(self._planes[0])
        # Adding values up with random signs keeps distances, roughly, in less room.
        self.width = min(length, max(_VALUES // count, 16))
        random = np.random.RandomState(0)
        self._slots = random.permutation(length) % self.width
        self._signs = random.choice([-1, 1], length).astype(np.float32)

    def marks(self, picture: Image.Image) -> tuple[Singles, bool]:
        """What a picture adds to the form, and whether it is on this form at all."""
        found, added = line_up(self._picture, picture, WHOLE), []
        place = WHOLE if found is None else inverse(found)
        for own, form in zip(_planes(picture, self._side), self._planes, strict=True):
            moved, window = shared(own, form, place)
            # Softness is left out, or a resized copy would be nearest to the other resized ones.
            gap, blurring = moved - form[window], (smooth(form) - form)[window]
            softness = np.vdot(gap, blurring) / (np.vdot(blurring, blurring) + 1)
            added.append(np.zeros_like(form))
            added[-1][window] = gap - softness * blurring
        values = np.concatenate([it.ravel() for it in added]) * self._signs
        folded = np.bincount(self._slots, values, self.width).astype(np.float32)
        return folded, _detail(added[0]) <= _FITS * self._detail


def _planes(picture: Image.Image, side: int) -> list[Singles]:
    bands = picture.convert("YCbCr").split()
    return [
        smooth(np.asarray(band.convert("F").resize((side // times,) * 2)))
        for band, times in zip(bands, _COARSER, strict=True)
    ]


def _detail(plane: Singles) -> float:
    return float(np.square(cv2.Laplacian(plane, -1)).mean())


def nearest_pairs(marks: Singles, sizes: Indices, asking: Indices, k: int) -> Indices:
    """(n, 2): each of the rows that are `asking`, with each of the `k` other rows nearest to it.

    Pictures that were resized alike have marks in common, which can outweigh a digit. So each is
    also paired with the nearest that has another number in `sizes`.
    """
    lengths, pairs = np.einsum("ij,ij->i", marks, marks), [np.empty((0, 2), np.int64)]
    k, at_a_time = min(k, len(marks) - 1), max(_VALUES // max(marks.shape) // 4, 1)
    for start in range(0, len(asking) if k else 0, at_a_time):
        some = asking[start : start + at_a_time]
        distances = lengths - 2 * (marks[some] @ marks.T)
        distances[np.arange(len(some)), some] = np.inf
        nearest = np.argpartition(distances, k - 1, axis=1)[:, :k]
        pairs.append(np.column_stack([np.repeat(some, k), nearest.ravel()]))
        distances[sizes[some, None] == sizes] = np.inf
        other = np.column_stack([some, distances.argmin(axis=1)])
        pairs.append(other[distances.min(axis=1) < np.inf])
    return np.concatenate(pairs)
