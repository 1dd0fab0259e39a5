"""One picture of a related pair, marked where it differs from the other."""

import numpy as np

import nearsight as ns
from nearsight.engine.arrays import Pixels
from nearsight.engine.opencv import cv2

_FADED = 0.3
_RINGS = ((255, 255, 255), 2), ((220, 30, 30), 1)  # White under red, to show on any ground.


def marked(side: ns.RelatedSide) -> Pixels:
    """Faded where the other has nothing, and with a ring round each change."""
    faded = (_FADED * side.picture + (1 - _FADED) * 160).astype(np.uint8)
    drawn, line = (
        np.where(side.shared[..., None], side.picture, faded),
        max(max(side.shared.shape) // 250, 1),
    )
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(16 * line + 1, 23),) * 2)
    around = cv2.dilate(side.changed.view(np.uint8), disc)
    rings, _ = cv2.findContours(around, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for colour, times in _RINGS:
        cv2.drawContours(drawn, rings, -1, colour, times * (line + 1), cv2.LINE_AA)
    return drawn
