"""Pictures with their parts marked, and the maps of the feature pipeline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw
from plotly.colors import sequential
from skimage.color import label2rgb
from skimage.morphology import dilation
from skimage.segmentation import find_boundaries

import nearsight as ns
from nearsight.dashboard import palette

Pixels = NDArray[np.uint8]
_DRAWN_SIDE = 720  # Pictures are enlarged to this before they are marked, to keep the lines fine.
_JOINED_HEIGHT, _GAP = 720, 12
HOTTEST = 2  # Times the average cost. It puts the average in the middle of the scale.


def _enlarged(
    picture: Pixels | None, labels: NDArray[Any] | None
) -> tuple[NDArray[Any], NDArray[Any]]:
    assert picture is not None
    assert labels is not None
    scale = _DRAWN_SIDE / max(labels.shape)
    width, height = (max(round(side * scale), 1) for side in labels.shape[::-1])
    pixels = Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC)
    parts = Image.fromarray(labels.astype(np.int32)).resize(pixels.size, Image.Resampling.NEAREST)
    return np.array(pixels, np.float32), np.asarray(parts)


def _edges(parts: NDArray[Any]) -> NDArray[np.bool_]:
    """One pixel wide, where scikit-image's are two."""
    down, across = np.diff(parts, axis=0, append=parts[-1:]), np.diff(parts, append=parts[:, -1:])
    return np.asarray((down | across) != 0)


def marked(side: ns.Side, lit: Any = None, colour: str = "white") -> Pixels:
    """Outline every part. If some are `lit`, ring those in `colour` and dim the rest."""
    pixels, parts = _enlarged(side.picture, side.labels)
    edges = _edges(parts)
    pixels[edges] += (255 - pixels[edges]) * 0.5
    if lit is not None:
        chosen = np.isin(parts, lit)
        pixels[~chosen] = pixels[~chosen].mean(axis=1, keepdims=True) * 0.5 + 20
        pixels[find_boundaries(chosen, connectivity=2)] = ImageColor.getrgb(colour)
    return pixels.astype(np.uint8)


def heated(side: ns.Side, burdens: NDArray[Any], lit: Any = ()) -> Pixels:
    """The picture in grey, redder where a part adds more for its area. `lit` parts are ringed."""
    pixels, parts = _enlarged(side.picture, side.labels)
    tints = _coloured(np.minimum(burdens / HOTTEST, 1), palette.HEAT)
    pixels = 0.4 * pixels.mean(axis=2, keepdims=True) + 0.6 * tints[parts]
    pixels[_edges(parts)] *= 0.75
    ring = find_boundaries(np.isin(parts, lit), connectivity=2)
    pixels[dilation(ring, np.ones((7, 7)))] = 0
    pixels[dilation(ring)] = 255
    return np.asarray(pixels, np.uint8)


def joined(
    explanation: ns.Explanation, shown: Sequence[ns.Flow], lit: Sequence[ns.Flow], colour: str
) -> Pixels:
    """Both pictures, with a line for each flow `shown`. If any are `lit`, the rest is dimmed."""
    views, centres, left = [], [], 0
    for index, side in enumerate(explanation.sides):
        assert side.labels is not None
        parts = [flow[index] for flow in lit] or None
        view = Image.fromarray(marked(side, parts))
        width = round(_JOINED_HEIGHT * min(max(view.width / view.height, 0.4), 2.5))
        views.append((view.resize((width, _JOINED_HEIGHT)), (left, 0)))
        centres.append(side.centres / side.labels.shape[::-1] * (width, _JOINED_HEIGHT) + (left, 0))
        left += width + _GAP
    canvas = Image.new("RGB", (left - _GAP, _JOINED_HEIGHT), palette.QUIET)
    for view, corner in views:
        canvas.paste(view, corner)
    pen, heaviest = ImageDraw.Draw(canvas), max((flow.amount for flow in shown), default=1.0)
    for flow in reversed(shown):
        ends = [tuple(centres[0][flow.left]), tuple(centres[1][flow.right])]
        thickness = round(3 + 9 * flow.amount / heaviest)
        pen.line(ends, "white", thickness + 3)
        pen.line(ends, colour, thickness)
        for end in ends:
            pen.circle(end, 13, colour, "white", 3)
    return np.asarray(canvas)


def _coloured(levels: NDArray[Any], scale: Sequence[str]) -> Pixels:
    """Numbers from 0 to 1 as colours."""
    stops = np.array([ImageColor.getrgb(colour) for colour in scale])
    channels = [np.interp(levels, np.linspace(0, 1, len(stops)), it) for it in stops.T]
    return np.stack(channels, axis=-1).astype(np.uint8)


def _shaded(values: NDArray[Any]) -> Pixels:
    """A map of numbers, from dark for the least to bright for the most."""
    levels = values.astype(float) - float(values.min())
    return _coloured(levels / (levels.max() or 1), sequential.Viridis)


def pipeline(stages: ns.Stages) -> dict[str, Pixels]:
    """The steps from a picture to its regions, by caption."""
    maps = {
        "Local range of lightness": stages.range,
        "Edges": stages.edges,
        "Edges, thickened": stages.dilated,
        "Texture": stages.texture,
        "Lightness (L)": stages.lab[0],
        "Green to red (a)": stages.lab[1],
        "Blue to yellow (b)": stages.lab[2],
        "Mean-shift bandwidth": stages.bandwidth,
    }
    means = label2rgb(stages.regions, stages.picture, kind="avg", bg_label=-1)
    regions, parts = _enlarged(means, stages.regions)
    regions[_edges(parts)] = 255
    return {
        "Picture": stages.picture,
        **{caption: _shaded(values) for caption, values in maps.items()},
        "Regions": regions.astype(np.uint8),
    }
