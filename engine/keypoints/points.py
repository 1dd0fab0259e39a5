"""A picture's keypoints, and the bytes that they are stored as."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nearsight.engine.arrays import Array, Pixels, Singles

# Raise this with any change to the keypoints that a picture gives, or to the vocabulary.
VERSION = 1
HALF = 16  # Mirroring leaves so many values of a descriptor as they are, and negates as many.
POSE_STEPS = 256  # A size and an angle are a byte each.
STEPS_AN_OCTAVE = 24

_STEPS_A_PIXEL = 16
LONGEST_SIDE = 0xFFFF // _STEPS_A_PIXEL
ROW = np.dtype([("place", "<u2", 2), ("size", "u1"), ("angle", "u1"), ("code", "u1", HALF)])


@dataclass(frozen=True, eq=False)
class Keypoints:
    """Points in a frame of `size` (width, height), whose top left corner is (0, 0).

    The `rows` have the type `ROW`. A picture has the same ones whether it is stored or not.
    """

    rows: Array
    size: tuple[int, int]

    @classmethod
    def of(
        cls, places: Array, sizes: Array, angles: Array, descriptors: Array, size: tuple[int, int]
    ) -> "Keypoints":
        """Round places and sizes in pixels, angles in radians, and descriptors from -16 to 16."""
        rows = np.zeros(len(places), ROW)
        rows["place"] = np.rint(np.clip(places, 0, size) * _STEPS_A_PIXEL)
        rows["size"] = np.clip(np.rint(np.log2(sizes) * STEPS_AN_OCTAVE), 0, POSE_STEPS - 1)
        rows["angle"] = np.rint(angles * (POSE_STEPS / (2 * np.pi))) % POSE_STEPS
        levels = np.clip(np.floor(descriptors / 2) + 8, 0, 15).astype(np.uint8)
        rows["code"] = levels[:, :HALF] << 4 | levels[:, HALF:]
        return cls(rows, size)

    @classmethod
    def unpacked(cls, packed: Pixels) -> "Keypoints":
        rows = packed.view(ROW)[:, 0]
        width, height = rows[0]["place"].tolist()
        return cls(rows[1:], (width, height))

    def packed(self) -> Pixels:
        """A row of bytes for the frame's size, then one for each point."""
        rows = np.concatenate([np.zeros(1, ROW), self.rows])
        rows["place"][0] = self.size
        return rows[:, None].view(np.uint8)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def places(self) -> Array:
        """Each point as the complex number x + iy."""
        x, y = self.rows["place"].T / _STEPS_A_PIXEL
        return np.asarray(x + 1j * y)

    @cached_property
    def poses(self) -> Array:
        """Each point's size and direction, as a complex number."""
        octaves, turns = self.rows["size"] / STEPS_AN_OCTAVE, self.rows["angle"] / POSE_STEPS
        return np.asarray(np.exp(np.log(2) * octaves + 2j * np.pi * turns))

    @cached_property
    def descriptors(self) -> Singles:
        return descriptors_of(self.rows)

    @cached_property
    def mirrored(self) -> "Keypoints":
        """The keypoints of the picture with left and right exchanged, in the same order."""
        rows = self.rows.copy()
        rows["place"][:, 0] = self.size[0] * _STEPS_A_PIXEL - rows["place"][:, 0]
        rows["angle"] = np.uint8(POSE_STEPS // 2) - rows["angle"]
        rows["code"] ^= 0x0F
        return Keypoints(rows, self.size)


def descriptors_of(rows: Array) -> Singles:
    """Odd whole numbers, so that sums of their products are exact in any order."""
    codes = rows["code"]
    return np.hstack([codes >> 4, codes & 0x0F]).astype(np.float32) * 2 - 15
