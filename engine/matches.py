"""Find one thing among the subject regions of other images: some words, or what a box holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Array, Floats, Indices, Pixels, Singles
from nearsight.engine.batch import Batch
from nearsight.engine.models import siglip2
from nearsight.engine.probes.subject import (
    REGIONS,
    SIDE,
    STEPS,
    WIDTH,
    Patches,
    centred,
    centres,
    cluster_map,
    unit,
)
from nearsight.engine.segmentation.bounds import Place, enclose
from nearsight.errors import NearsightError

# A name speaks of one region, and a sentence of the whole picture. Text of up to the first number
# of tokens is read as a name, from the second on as a sentence, and otherwise as some of each.
_NAME_TO_SENTENCE = 3, 10
# The whole picture's weight beside its best region's. Half or twice each does nearly as well.
_WHOLE_FOR_A_NAME, _WHOLE_FOR_A_SENTENCE, _WHOLE_FOR_A_BOX = 0.5, 3.0, 0.3
_REGIONS_FOR_A_SENTENCE = 3  # It names several things, so the best few are averaged.
_COMMON_NOUN = 0.5  # Any object answers a little to any noun. So much of that is taken from a name.
_WORDS_GAIN = 3.0  # Words and pictures are never very near, so this makes them score as a box does.
_FULL_STOPS = ". 。"  # One at the end blurs what the model reads.
# In these patches the model keeps a summary of the whole picture, which would drown out a box.
_SUMMARY_PATCHES, _MUTED = [1, 55, 167], 1e-4
# Within these distances, 95% of COCO's captions have their photo, and of its boxes a right hit.
WORDS_REACH, BOX_REACH = 0.7, 0.735
NO_REGIONS = "Words and boxes are matched to a picture, and a signature is not enough."
_LIT = 0.5  # The regions in this upper share of an image's range of scores are where it matched.


@dataclass(frozen=True, eq=False)
class Match:
    """How one image answers a query: its `whole` picture's score, and each region's."""

    whole: float
    regions: Floats
    distance: float

    @property
    def fit(self) -> Floats:
        """For each region: 1 for the best, falling to 0 for those that are no part of the match."""
        reach = _LIT * np.ptp(self.regions) or 1.0
        return np.asarray(np.maximum(1 - (self.regions.max() - self.regions) / reach, 0))


@dataclass(frozen=True, eq=False)
class MatchScorer:
    """Scores an image by its `best` few regions and, with the weight `whole`, by all of it.

    A score is a product with `vector`. An image with nothing to do with it is about 1 away.
    """

    vector: Singles
    whole: float
    best: int = 1

    @classmethod
    def of_words(cls, text: str) -> "MatchScorer":
        text = text.rstrip(_FULL_STOPS) or text
        length = np.interp(np.count_nonzero(siglip2.spell(text)), _NAME_TO_SENTENCE, (0, 1))
        vector = np.pad(siglip2.words([text])[0], (0, WIDTH - siglip2.WIDTH))
        vector -= _COMMON_NOUN * (1 - length) * centres().noun
        whole = _WHOLE_FOR_A_NAME ** (1 - length) * _WHOLE_FOR_A_SENTENCE**length
        best = round(_REGIONS_FOR_A_SENTENCE**length)
        return cls(np.asarray(_WORDS_GAIN * unit(vector), np.float32), float(whole), best)

    @classmethod
    def of_box(cls, picture: Pixels, crop: Pixels, place: Place) -> "MatchScorer":
        """The patches under the box know their surroundings, and the crop has the detail."""
        x, y, width, height = place
        cover = np.outer(_overlaps(y, y + height), _overlaps(x, x + width)).reshape(1, -1)
        cover[0, _SUMMARY_PATCHES] *= _MUTED
        in_place = centred(Patches.of(picture).pool(cover), whole=False)
        alone = centred(Patches.of(crop).pool(np.ones_like(cover)), whole=True)
        return cls(unit(unit(in_place[0]) + unit(alone[0])), _WHOLE_FOR_A_BOX)

    def found_in(self, table: Array) -> "MatchScorer":
        """The regions of one image that match, as a query of their own."""
        vector = np.einsum("n,nw->w", self.match(table).fit, table[1:, :WIDTH])
        return MatchScorer(unit(vector).astype(np.float32), _WHOLE_FOR_A_BOX)

    def match(self, table: Array) -> Match:
        products = np.einsum("nw,w->n", table[:, :WIDTH].astype(np.float32), self.vector)
        scores = products.astype(np.float64) / STEPS
        best = np.sort(scores[1:])[-self.best :].mean()
        score = (best + self.whole * scores[0]) / (1 + self.whole)
        return Match(float(scores[0]), scores[1:], float(np.exp(-score)))

    def place(self, table: Array) -> Place:
        """Where in its picture an image matched."""
        return enclose(self.match(table).fit[cluster_map(table)])

    def distances(self, batch: Batch, chosen: Indices, cutoff: float) -> Floats:
        if not batch.tables:
            raise NearsightError(NO_REGIONS)
        found = [self.match(batch.tables[at]).distance for at in chosen.tolist()]
        return np.column_stack([found, np.zeros(len(chosen))])

    def gaps(self, sketches: Floats) -> Floats:
        """Only copies tie, so a sketch has nothing to add."""
        return np.zeros(len(sketches))


def region_keys(tables: Sequence[Array]) -> Singles:
    """What a shortlist holds of each image: the whole, and each region as a name scores it."""
    keys = np.array([np.resize(it[:, :WIDTH], (1 + REGIONS, WIDTH)) for it in tables], np.float32)
    keys[:, 1:] += _WHOLE_FOR_A_NAME * keys[:, :1]
    keys[:, 1:] /= 1 + _WHOLE_FOR_A_NAME
    return keys


def _overlaps(start: float, stop: float) -> Floats:
    """How much of each row or column of patches lies between two shares of a side."""
    edges = np.linspace(0, 1, SIDE + 1)
    overlaps = np.maximum(np.diff(np.clip(edges, start, stop)), 0)
    overlaps[min(int(start * SIDE), SIDE - 1)] += 1e-12  # A hairline may be lost to rounding.
    return np.asarray(overlaps / overlaps.max())
