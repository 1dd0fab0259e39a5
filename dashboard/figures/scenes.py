"""An explanation laid out for the `matching` component: pictures, and what can be lit on them."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nearsight as ns
from nearsight.dashboard.figures.outlines import Points, outlines, path, softness
from nearsight.engine.segmentation.regions import stretch
from nearsight.files.pictures import encode_jpeg

_HEIGHT, _WIDEST, _GAP = 300, 660, 8  # In the scene's own units.
_SENT_SIDE = 1100  # Pixels.


@dataclass(frozen=True)
class Light:
    """What is lit: a path on each picture, and `lines` from one picture to the other.

    With no `shapes` at all, the pictures are shown as they are.
    """

    shapes: list[str]
    caption: str
    lines: list[list[float]] = field(default_factory=list)
    frame: str = ""  # A further path, drawn in dashes.


@dataclass(frozen=True)
class Cutout:
    """A card that shows its light's shapes cut out, and lights them when it is pointed at."""

    light: Light
    label: str
    amount: str = ""


@dataclass(frozen=True)
class Row:
    title: str
    amount: str
    cutouts: list[Cutout]


@dataclass(frozen=True)
class Placed:
    """A picture, as a data URL, at X, Y, width and height."""

    image: str
    bounds: list[int]


@dataclass(frozen=True)
class Scene:
    """`light` is shown while nothing is pointed at. `overlay` can be faded in over the last."""

    pictures: list[Placed]
    light: Light
    rows: list[Row] = field(default_factory=list)
    total: str = ""
    overlay: str = ""


def data_url(pixels: NDArray[np.uint8]) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(encode_jpeg(pixels, _SENT_SIDE)).decode()}"


class Panel:
    """One side's picture, with its left edge at `x`. It turns parts and pixels into paths."""

    def __init__(self, side: ns.Side, x: int) -> None:
        assert side.picture is not None
        assert side.labels is not None
        self.side, size = side, np.array(side.picture.shape[1::-1])
        width, height = np.maximum(np.rint(size * min((_WIDEST, _HEIGHT) / size)), 1).astype(int)
        self.corner, self.size = np.array([x, (_HEIGHT - height) // 2]), np.array([width, height])
        self.placed = Placed(data_url(side.picture), [*self.corner.tolist(), *self.size.tolist()])
        self._scale, self._labels = self.size / size, stretch(side.labels, height, width)
        self._blur = softness(self._labels)

    def shape(self, parts: Any) -> str:
        curves = outlines(np.isin(self._labels, parts), self._blur)
        return path(it + self.corner for it in curves)

    def points(self, pixels: Points) -> Points:
        """Where some (x, y) of the picture are in the scene."""
        return np.asarray(pixels * self._scale + self.corner)

    def middle(self, parts: Any) -> list[float]:
        """A point of these parts that is near their centre."""
        inside = np.argwhere(np.isin(self._labels, parts))[:, ::-1] + 0.5
        if not len(inside):
            return []
        nearest = np.linalg.norm(inside - inside.mean(axis=0), axis=1).argmin()
        return list((inside[nearest] + self.corner).tolist())


def panels(sides: Sequence[ns.Side]) -> list[Panel]:
    """Side by side, at one height."""
    placed: list[Panel] = []
    for side in sides:
        placed.append(Panel(side, sum(int(it.size[0]) + _GAP for it in placed)))
    return placed


def light(both: Sequence[Panel], members: Sequence[Any], caption: str, join: bool = False) -> Light:
    """With `join`, a line runs from the parts of one picture to those of the other."""
    shapes = [it.shape(parts) for it, parts in zip(both, members, strict=True)]
    ends = [x for it, parts in zip(both, members, strict=True) if join for x in it.middle(parts)]
    return Light(shapes, caption, [ends] * (len(ends) == 4))
