"""The default probes: colour, texture, position and context, with no learned model.

None of them changes when a picture is mirrored left to right.
"""

import numpy as np

from nearsight.engine.arrays import Floats
from nearsight.engine.probes.probe import Probe, ProbeSet
from nearsight.engine.probes.textures import offsets, textures
from nearsight.engine.segmentation.partition import Partition

_NEAR = 0.15  # The reach of `near-` probes, as a share of the picture's side.
_ROWS_AT_A_TIME = 256
_MEANINGS = {
    "lightness": "Mean CIELAB lightness",
    "redness": "Hue along CIELAB a, fading out for greys",
    "yellowness": "Hue along CIELAB b, fading out for greys",
    "chroma": "How strong the colour is",
    "spread": "How much lightness varies",
    "height": "How far up the picture",
    "off-middle": "Distance from the horizontal midline",
    "off-centre": "Distance from the centre",
    "contrast": "Strength of the lightness gradient",
    "colour-contrast": "Strength of the colour gradient",
    "upright": "Vertical edges less horizontal ones",
    "square": "Vertical and horizontal edges less diagonal ones",
    "vertical": "Share of nearly vertical edges",
    "straight": "How well neighbouring edges line up",
    "slant": "Edges that lean towards the vertical midline",
    "ring": "Edges that circle the centre less those that point at it",
    "grain": "Specks and thin lines against edges",
    "skew": "Dark details less light ones",
    "dark-spots": "Share of pixels darker than nearly all their neighbours",
    "light-spots": "Share of pixels lighter than nearly all their neighbours",
}
# What each value is divided by. `near-` averages it over the regions around, and `whole-` over
# the picture. `scripts/tune` fitted these, and docs/probes.md says on what. The names,
# in this order, are also the stored columns. The values are applied on loading.
SCALES = {
    "lightness": 85.8,
    "redness": 1.04,
    "yellowness": 1.3,
    "chroma": 6,
    "height": 0.707,
    "off-centre": 0.477,
    "contrast-1": 3.66,
    "contrast-2": 3.47,
    "colour-contrast-1": 2.78,
    "upright-1": 3.28,
    "square-1": 0.915,
    "vertical-1": 0.826,
    "straight-1": 0.452,
    "near-dark-spots-1": 0.695,
    "near-grain-1": 0.941,
    "near-light-spots-2": 0.564,
    "near-spread": 2.68,
    "near-square-1": 0.405,
    "near-upright-1": 1.24,
    "near-upright-8": 2.97,
    "near-vertical-1": 0.395,
    "near-vertical-8": 3.49,
    "near-yellowness": 2.69,
    "whole-contrast-8": 4.02,
    "whole-ring-1": 0.963,
    "whole-ring-2": 0.784,
    "whole-ring-4": 1.72,
    "whole-ring-8": 1.7,
    "whole-skew-1": 0.223,
    "whole-skew-2": 0.464,
    "whole-skew-4": 0.514,
}


def candidates(parts: Partition) -> dict[str, Floats]:
    """Every value that a perceptual probe could be, by name."""
    y, x = np.meshgrid(*map(offsets, parts.labels.shape), indexing="ij")
    planes = [*parts.lab, parts.lab[0] ** 2, y, x, np.abs(y), np.sqrt(x * x + y * y)]
    light, a, b, squares, y, x, off_middle, off_centre = parts.mean(np.dstack(planes)).T
    chroma = np.hypot(a, b)
    own = {
        "lightness": light,
        "redness": a / (chroma + 10),
        "yellowness": b / (chroma + 10),
        "chroma": np.sqrt(chroma + 1),
        "spread": np.log1p(np.sqrt(np.maximum(squares - light**2, 0))),
        **textures(parts),
    }
    values = np.column_stack(list(own.values()))
    whole = np.einsum("n,nk->k", parts.areas / parts.areas.sum(), values)
    near = _around(values, parts.areas, x, y)
    return {
        **own,
        "height": -y,
        "off-middle": off_middle,
        "off-centre": off_centre,
        **{f"near-{name}": near[:, k] for k, name in enumerate(own)},
        **{f"whole-{name}": np.full(len(y), whole[k]) for k, name in enumerate(own)},
    }


def _around(values: Floats, areas: Floats, x: Floats, y: Floats) -> Floats:
    """Average each part's values with the others', by area and by a Gaussian of distance."""
    rows = []
    for start in range(0, len(x), _ROWS_AT_A_TIME):
        some = slice(start, start + _ROWS_AT_A_TIME)
        squares = (x[some, None] - x) ** 2 + (y[some, None] - y) ** 2
        weights = areas * np.exp(squares / (-2 * _NEAR**2))
        rows.append(np.einsum("mn,nk->mk", weights / weights.sum(axis=1, keepdims=True), values))
    return np.vstack(rows)


def _compute(parts: Partition) -> Floats:
    values = candidates(parts)
    return np.column_stack([values[name] for name in SCALES])


def _summary(name: str) -> str:
    place = {"near": ", around the part", "whole": ", over the picture"}.get(name.split("-")[0], "")
    stem, _, scale = name.removeprefix("near-").removeprefix("whole-").rpartition("-")
    if scale.isdigit():
        return f"{_MEANINGS[stem]} at {scale} px{place}"
    return _MEANINGS[f"{stem}-{scale}".lstrip("-")] + place


PROBES = [
    Probe(name, _summary(name), _compute, column, scale, tolerance=0.1)
    for column, (name, scale) in enumerate(SCALES.items())
]
PERCEPTUAL = ProbeSet(
    "perceptual",
    "Colour, texture, position and context. A good choice for most pictures.",
    SCALES,
    epsilon=0.55,
    size_weight=1.0,
)
