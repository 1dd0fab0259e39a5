"""Plain words for the parts of a picture: how much, where, and of what colour."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from nearsight.engine.arrays import Floats, Indices
from nearsight.explanation.side import Side

SIDES = "query", "result"
_AMOUNTS = {0.9: "nearly everything", 0.5: "much", 0.2: "something", 0.0: "little"}
_PLACES = (
    ("at the top left", "at the top", "at the top right"),
    ("on the left", "in the middle", "on the right"),
    ("at the bottom left", "at the bottom", "at the bottom right"),
)
_HUES = {15: "red", 42: "orange", 68: "yellow", 170: "green", 255: "blue", 300: "purple"}
_HUES |= {340: "pink", 360: "red"}  # Up to this many degrees.
_NOTABLE = 0.15  # A colour is named if it makes up this share of what matched in both pictures.
_COLOURLESS = 0.02  # Mean saturation. Of a grey picture, "grey" says nothing.
_STEP = 4  # Pixels between the samples of a picture's colour.


def amount(share: float) -> str:
    """How much two pictures have in common, if this share of each matched."""
    return next(words for least, words in _AMOUNTS.items() if share >= least)


def percent(share: float) -> str:
    """It is never rounded to nothing or to all."""
    return "under 1%" if 0 < share < 0.005 else "99%" if 0.99 < share < 1 - 1e-9 else f"{share:.0%}"


def counted(count: int, parts: str) -> str:
    """`parts` is a plural, such as "regions"."""
    return f"{count:,} {parts.removesuffix('s') if count == 1 else parts}"


def place(x: float, y: float) -> str:
    """Where a point lies, given as shares of a picture's width and height."""
    return _PLACES[min(int(3 * y), 2)][min(int(3 * x), 2)]


def place_of(side: Side, weights: Floats) -> str:
    """Where the centre of some weight on each part lies."""
    assert side.labels is not None
    x, y = np.average(side.centres, axis=0, weights=weights) / side.labels.shape[::-1]
    return place(x, y)


def _colours(side: Side, parts: Indices) -> dict[str, float]:
    """The share of these parts that has each name."""
    if side.picture is None or side.labels is None:
        return {}
    pixels = np.asarray(Image.fromarray(side.picture[::_STEP, ::_STEP]).convert("HSV")) / 255
    if pixels[..., 1].mean() < _COLOURLESS:
        return {}
    hue, saturation, value = pixels[np.isin(side.labels[::_STEP, ::_STEP], parts)].T
    names = np.array(list(_HUES.values()))[np.searchsorted(list(_HUES), 360 * hue)]
    grey, warm = saturation * value < 0.1, names == "orange"
    names = np.select(
        [
            value < 0.18,
            grey & (value > 0.85),
            grey,
            warm & (value < 0.65),
            warm & (saturation < 0.5),
        ],
        ["black", "white", "grey", "brown", "beige"],
        names,
    )
    found, counts = np.unique(names, return_counts=True)
    return dict(zip(found.tolist(), (counts / len(names)).tolist(), strict=True))


def common_colours(sides: Sequence[Side], matched: Sequence[Indices]) -> list[str]:
    """The one or two main colours of what matched, if it has any."""
    left, right = map(_colours, sides, matched)
    shares = {name: min(share, right.get(name, 0)) for name, share in left.items()}
    notable = [name for name, share in shares.items() if share >= _NOTABLE]
    return sorted(notable, key=lambda name: -shares[name])[:2]
