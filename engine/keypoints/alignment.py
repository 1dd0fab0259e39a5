"""Find the homography on which the most matches between two pictures' keypoints agree.

One match proposes a turn and a scale, so every proposal is tried and none is drawn at random.
OpenCV's RANSAC then refines the best. It starts from the same seed at each call.
"""

from dataclasses import dataclass
from typing import NamedTuple

import faiss
import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices, Mask
from nearsight.engine.devices import one_thread
from nearsight.engine.keypoints.points import Keypoints
from nearsight.engine.opencv import cv2

Size = tuple[int, int]

_NEIGHBOURS = 3  # Each query point may match any of so many, once the homography is roughly known.
_FARTHEST = 640.0  # Squared, between descriptors. That of two unrelated ones is about 2,300.
_SAME = 150.0  # Nearer ones differ by noise alone.
_CLEAR = 5.0  # A match with this margin counts in full.
_PROPOSALS, _FEWEST = 80, 4
_POSE_ERROR = 0.5  # In radians and in the logarithm of size.
_SHEAR = 0.25  # A proposal may miss a point by this share of the way to it.
_PIXELS = 3.0  # How far a homography may miss, in the picture that shows the thing smaller.
_FOR_PERSPECTIVE = 10  # Fewer matches are fitted with an affine map.
_FOR_PRECISION = 30  # So many leave enough for a last fit to the most exact of them.
_MOST_SQUASHED = 3.5


@dataclass(frozen=True, eq=False)
class Alignment:
    """Where one picture lies in another, in the frames of their keypoints.

    A frame's top left corner is (0, 0), so the centre of its first pixel is (0.5, 0.5).

    Attributes:
        homography: 3×3, from the query to the other picture. It includes any mirroring.
        points: The matches that agree with it: (x, y) rows in the query, and in the other.
        sizes: The width and height of the two frames.
        mirrored: Whether one is a mirror image of the other.
        evidence: The inliers, each counted by how far it stands out from the next best match.
    """

    homography: Floats
    points: tuple[Floats, Floats]
    sizes: tuple[Size, Size]
    mirrored: bool
    evidence: float

    @property
    def inliers(self) -> int:
        return len(self.points[0])

    def resized(self, query: Size, other: Size) -> "Alignment":
        """The same alignment between copies of the two pictures that have these sizes."""
        ours, theirs = np.divide([query, other], self.sizes)
        homography = np.diag([*theirs, 1]) @ self.homography / [*ours, 1]
        points = self.points[0] * ours, self.points[1] * theirs
        return Alignment(homography, points, (query, other), self.mirrored, self.evidence)

    def reversed(self) -> "Alignment":
        """From the other picture to the query."""
        back = np.linalg.inv(self.homography).astype(float)
        return Alignment(back, self.points[::-1], self.sizes[::-1], self.mirrored, self.evidence)

    @property
    def scale(self) -> float:
        """How many times as long the thing is in the other picture as in the query."""
        ours, theirs = (float(it.var(axis=0).sum()) for it in self.points)
        return float(np.sqrt(theirs / ours))

    def outline(self) -> Floats:
        """The corners of the part of the other picture that the query covers."""
        corners = np.array([(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]) * (*self.sizes[0], 1)
        polygon, (width, height) = corners @ self.homography.T, self.sizes[1]
        # Clipping before the division also drops what lies beyond the horizon.
        for edge in (1, 0, 0), (0, 1, 0), (-1, 0, width), (0, -1, height):
            polygon = _clipped(polygon, polygon @ edge)
        return np.asarray(polygon[:, :2] / polygon[:, 2:])


def _clipped(polygon: Floats, heights: Floats) -> Floats:
    """The part of a convex polygon where a linear function, given at its corners, is positive."""
    kept = []
    for at in range(len(polygon)):
        if heights[at - 1] * heights[at] < 0:
            share = heights[at] / (heights[at] - heights[at - 1])
            kept.append(polygon[at] + share * (polygon[at - 1] - polygon[at]))
        if heights[at] >= 0:
            kept.append(polygon[at])
    return np.reshape(kept, (-1, 3))


class _Matches(NamedTuple):
    """The most distinctive first. Places are complex, and a `turn` holds a scale too."""

    starts: Array
    ends: Array
    turns: Array
    weights: Floats

    def at(self, chosen: Indices | Mask | slice) -> "_Matches":
        return _Matches(*(it[chosen] for it in self))

    def one_to_one(self) -> "_Matches":
        """SIFT gives some places twice, and a blob of one picture may suit many of the other."""
        once = self.at(np.sort(np.unique(self.starts, return_index=True)[1]))
        return once.at(np.sort(np.unique(once.ends, return_index=True)[1]))


def _match(query: Keypoints, other: Keypoints) -> _Matches:
    with one_thread():
        squares = faiss.pairwise_distances(query.descriptors, other.descriptors)
    rows, found = np.arange(len(query)), []
    for _ in range(_NEIGHBOURS):
        nearest = squares.argmin(axis=1)
        found.append((nearest, squares[rows, nearest]))
        squares[rows, nearest] = np.inf
    theirs, near = (np.concatenate(it) for it in zip(*found, strict=True))
    # The margin over the second nearest. On a repeated pattern there is none, as both are right.
    margins = np.sqrt(np.tile(found[1][1], _NEIGHBOURS)) - np.sqrt(np.maximum(near, _SAME))
    kept = np.flatnonzero(near < _FARTHEST)
    kept = kept[np.argsort(-margins[kept], kind="stable")]
    ours, theirs = kept % len(query), theirs[kept]
    turns, weights = other.poses[theirs] / query.poses[ours], np.clip(margins[kept] / _CLEAR, 0, 1)
    return _Matches(query.places[ours], other.places[theirs], turns, weights)


def _best_proposal(matches: _Matches) -> _Matches:
    """The matches that roughly fit the turn and scale of the best supported one."""
    starts, ends, turns = (it.astype(np.complex64) for it in matches[:3])
    ways = ends - ends[:, None]
    misses = np.abs(turns[:, None] * (starts - starts[:, None]) - ways)
    alike = np.abs(turns - turns[:, None]) < _POSE_ERROR * np.sqrt(abs(turns * turns[:, None]))
    fitting = alike & (misses < _SHEAR * np.abs(ways) + _PIXELS)
    return matches.at(fitting[(fitting * matches.weights).sum(axis=1).argmax()])


def _pairs(places: Array) -> Floats:
    return np.column_stack([places.real, places.imag])


def _fit(matches: _Matches, pixels: float) -> Floats | None:
    starts, ends = _pairs(matches.starts), _pairs(matches.ends)
    if len(starts) >= _FOR_PERSPECTIVE:
        found = cv2.findHomography(starts, ends, cv2.RANSAC, pixels, maxIters=100)[0]
        if found is None:
            return None
        return np.asarray(found * np.sign(found[2] @ (*starts[0], 1)), float)
    found = cv2.estimateAffine2D(starts, ends, ransacReprojThreshold=pixels, maxIters=50)[0]
    return None if found is None else np.vstack([found, (0, 0, 1)]).astype(float)


def _agreeing(matches: _Matches, homography: Floats, pixels: float) -> _Matches:
    """Those that it puts in place, at the right size and angle, and without squashing them flat."""
    top, bottom = homography[0] + 1j * homography[1], homography[2]
    x, y = matches.starts.real, matches.starts.imag
    depths = np.maximum(bottom[0] * x + bottom[1] * y + bottom[2], 1e-9)
    ends = (top[0] * x + top[1] * y + top[2]) / depths
    by_x, by_y = ((top[axis] - ends * bottom[axis]) / depths for axis in (0, 1))
    turns, shears = (by_x - 1j * by_y) / 2, np.abs(by_x + 1j * by_y) / 2
    alike = np.abs(turns - matches.turns) < _POSE_ERROR * np.sqrt(np.abs(turns * matches.turns))
    upright = shears * (_MOST_SQUASHED + 1) < np.abs(turns) * (_MOST_SQUASHED - 1)
    return matches.at(alike & upright & (np.abs(ends - matches.ends) < pixels)).one_to_one()


def _aligned(query: Keypoints, other: Keypoints, mirrored: bool) -> Alignment | None:
    matches = _match(query.mirrored if mirrored else query, other)
    likeliest = matches.at(slice(_PROPOSALS)).one_to_one()
    if len(likeliest.ends) < _FEWEST:
        return None
    inliers = _best_proposal(likeliest)
    pixels = _PIXELS * max(float(np.abs(inliers.turns).mean()), 1)
    for slack in 2.5, 1.5, 1:  # Each fit finds further matches for the next.
        if len(inliers.ends) < _FEWEST or (homography := _fit(inliers, pixels)) is None:
            return None
        inliers = _agreeing(matches, homography, slack * pixels)
    if homography is None or len(inliers.ends) < _FEWEST:
        return None
    if len(inliers.ends) >= _FOR_PRECISION and (closer := _fit(inliers, pixels / 3)) is not None:
        homography = closer
    starts = _pairs(inliers.starts)
    if mirrored:
        homography = homography @ [(-1, 0, query.size[0]), (0, 1, 0), (0, 0, 1)]
        starts[:, 0] = query.size[0] - starts[:, 0]
    points, evidence = (starts, _pairs(inliers.ends)), float(inliers.weights.sum())
    return Alignment(homography, points, (query.size, other.size), mirrored, evidence)


def align(query: Keypoints, other: Keypoints, mirrored: bool | None = None) -> Alignment | None:
    """The best alignment, if even a few matches agree. Chance gives some: see `verify`.

    Saying whether one picture is `mirrored` halves the time.
    """
    if min(len(query), len(other)) < _FEWEST:
        return None
    found = (_aligned(query, other, it) for it in (False, True) if mirrored in (None, it))
    return max(filter(None, found), key=lambda it: it.evidence, default=None)
