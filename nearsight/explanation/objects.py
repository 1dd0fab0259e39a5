"""Why two pictures count as showing the same thing, or why they do not."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nearsight.engine.arrays import Floats, Pixels
from nearsight.engine.keypoints.agreement import size_of, warped, warped_mask
from nearsight.engine.keypoints.alignment import Alignment
from nearsight.engine.opencv import cv2
from nearsight.errors import NearsightError
from nearsight.explanation.base import Explanation

_NOTABLE_TURN, _NOTABLE_SCALE = 10, 1.25  # Degrees, and times as large.


@dataclass(frozen=True, eq=False)
class ObjectExplanation(Explanation):
    """The keypoints that two pictures share. Places are (x, y) in the pixels of each `picture`.

    Attributes:
        measured: The explanation of the distance, which geometry has no part in.
        points: The matches that agree with each other, in the left picture and in the right.
        homography: 3×3, from the left picture to the right. `None` if too few points agree.
        outline: The corners of the part of the right picture that the left one covers, or `None`.
        mirrored: Whether one is a mirror image of the other.
        objection: Why they do not count as the same thing, or `None` if they do.

    Example:
        >>> why = photos.explain("cats/0.png", "cats/0.png", by="object")
        >>> why.verified, why.overlay().shape
        (True, (64, 96, 3))
    """

    measured: Explanation
    points: tuple[Floats, Floats]
    homography: Floats | None
    outline: Floats | None
    mirrored: bool
    objection: str | None

    @classmethod
    def around(
        cls, measured: Explanation, alignment: Alignment | None, objection: str | None
    ) -> Self:
        """Add to the `measured` explanation an `alignment`, and the `objection` to that."""
        left, right = measured.sides
        base = left, right, measured.settings, measured.distance, measured
        if alignment is None or left.picture is None or right.picture is None:
            return cls(*base, (np.empty((0, 2)), np.empty((0, 2))), None, None, False, objection)
        found = alignment.resized(size_of(left.picture), size_of(right.picture))
        return cls(
            *base, found.points, found.homography, found.outline(), found.mirrored, objection
        )

    @property
    def verified(self) -> bool:
        """Whether they show the same thing."""
        return self.objection is None

    def summary(self) -> str:
        """Whether this is the same thing, and how it lies or why not."""
        count = len(self.points[0])
        if not self.verified:
            found = f"{count:,} points match, but {self.objection}" if count else self.objection
            return f"These two are not confirmed as the same thing: {found}."
        if self.homography is not None and np.allclose(self.homography, np.eye(3), atol=1e-6):
            return "This is the same picture."
        changes = ", ".join(self._changes())
        told = f"This is the same thing: {count:,} points agree on where it lies."
        return told + (f" In the result it is {changes}." if changes else "")

    def _changes(self) -> Iterable[str]:
        ours, theirs = ((it - it.mean(axis=0)) @ (1, 1j) for it in self.points)
        if self.mirrored:
            ours = -ours.conj()
            yield "mirrored"
        degrees = round(float(np.angle(np.vdot(ours, theirs), deg=True)))
        if abs(degrees) >= _NOTABLE_TURN:
            yield f"turned {abs(degrees)}° {'clockwise' if degrees > 0 else 'anticlockwise'}"
        left, right = (np.sqrt(it.size) for it in self._pictures())
        scale = np.linalg.norm(theirs) / right / (np.linalg.norm(ours) / left)
        if max(scale, 1 / scale) >= _NOTABLE_SCALE:
            yield f"{'larger' if scale > 1 else 'smaller'} in the frame"

    def account(self) -> str:
        """How the check works."""
        return (
            "Small details of one picture are matched with those of the other. The matches that "
            "one change of viewpoint explains are kept, and the pictures are laid over each other "
            "to check that what lies between them agrees too. The distance has no part in this."
        )

    def _pictures(self) -> tuple[Pixels, Pixels]:
        if self.left.picture is None or self.right.picture is None:
            raise NearsightError("This needs two pictures, and a signature has no pixels.")
        return self.left.picture, self.right.picture

    def overlay(self, opacity: float = 0.5) -> Pixels:
        """The right picture with the left one laid over it, at an `opacity` from 0 to 1."""
        if not isinstance(opacity, int | float) or not 0 <= opacity <= 1:
            raise NearsightError("The opacity must be a number from 0 to 1.")
        if self.homography is None:
            raise NearsightError("Too few points agree to lay one picture over the other.")
        (left, right), (ours, theirs) = self._pictures(), self.points
        shrinking = np.sqrt(ours.var(axis=0).sum() / theirs.var(axis=0).sum()) if len(ours) else 1
        if shrinking > 1.5:  # Warping does not average the pixels that it skips.
            left = np.asarray(cv2.GaussianBlur(left, (0, 0), 0.4 * shrinking))
        placed = warped(left, self.homography, size_of(right))
        covered = warped_mask(np.ones(left.shape[:2], bool), self.homography, size_of(right))
        mixed = cv2.addWeighted(placed, opacity, right, 1 - opacity, 0)
        return np.where(covered[..., None], mixed, right)

    def at(self, epsilon: float) -> Self:
        """The same matches, with the distance explained at another `epsilon`."""
        measured = self.measured.at(epsilon)
        return replace(
            self, measured=measured, settings=measured.settings, distance=measured.distance
        )
