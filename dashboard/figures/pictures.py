"""Pictures tinted by what their parts cost, and the maps of the feature pipeline."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor
from plotly.colors import sequential
from skimage.color import label2rgb

import nearsight as ns
from nearsight.dashboard import palette
from nearsight.dashboard.figures.outlines import softness
from nearsight.engine.opencv import cv2

Pixels = NDArray[np.uint8]
_DRAWN_SIDE = 720  # Pictures are enlarged to this before they are marked, to keep the lines fine.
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


def heated(side: ns.Side, burdens: NDArray[Any]) -> Pixels:
    """The picture in grey, redder where a part adds more for its area."""
    pixels, parts = _enlarged(side.picture, side.labels)
    tints = _coloured(np.minimum(burdens / HOTTEST, 1), palette.HEAT)[parts]
    tints = cv2.GaussianBlur(tints, (0, 0), softness(parts))
    return np.asarray(0.45 * pixels.mean(axis=2, keepdims=True) + 0.55 * tints, np.uint8)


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
