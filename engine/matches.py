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

# A name speaks of one region, and a sentence of the whole picture. So the picture's weight beside
# its best region's grows with each token, from the best for names to the best for captions.
_WHOLE_FOR_EACH_TOKEN, _WHOLE_FOR_WORDS = 0.25, (0.5, 3.0)
_WHOLE_FOR_A_BOX = 0.3
_COMMON_NOUN = 0.5  # Any object answers a little to any noun. So much of that is taken away.
# How fast a distance falls as the match improves. They spread it as widely as a picture's.
_WORDS_GAIN, _BOX_GAIN = 3.0, 1.0
# In these patches the model keeps a summary of the whole picture, which would drown out a box.
_SUMMARY_PATCHES, _MUTED = [1, 55, 167], 1e-4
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
    """Scores an image by its best region and, with the weight `whole`, by all of it.

    A score is a product with `vector`. An image with nothing to do with it is about 1 away.
    """

    vector: Singles
    whole: float

    @classmethod
    def of_words(cls, text: str) -> "MatchScorer":
        vector = np.pad(siglip2.words([text])[0], (0, WIDTH - siglip2.WIDTH))
        whole = _WHOLE_FOR_EACH_TOKEN * np.count_nonzero(siglip2.spell(text))
        vector = _WORDS_GAIN * unit(vector - _COMMON_NOUN * centres().noun)
        return cls(vector, float(np.clip(whole, *_WHOLE_FOR_WORDS)))

    @classmethod
    def of_box(cls, picture: Pixels, crop: Pixels, place: Place) -> "MatchScorer":
        """The patches under the box know their surroundings, and the crop has the detail."""
        x, y, width, height = place
        cover = np.outer(_overlaps(y, y + height), _overlaps(x, x + width)).reshape(1, -1)
        cover[0, _SUMMARY_PATCHES] *= _MUTED
        in_place = centred(Patches.of(picture).pool(cover), whole=False)
        alone = centred(Patches.of(crop).pool(np.ones_like(cover)), whole=True)
        return cls(_BOX_GAIN * unit(unit(in_place[0]) + unit(alone[0])), _WHOLE_FOR_A_BOX)

    def found_in(self, table: Array) -> "MatchScorer":
        """The regions of one image that match, as a query of their own."""
        vector = np.einsum("n,nw->w", self.match(table).fit, table[1:, :WIDTH])
        return MatchScorer(_BOX_GAIN * unit(vector).astype(np.float32), _WHOLE_FOR_A_BOX)

    def match(self, table: Array) -> Match:
        products = np.einsum("nw,w->n", table[:, :WIDTH].astype(np.float32), self.vector)
        scores = products.astype(np.float64) / STEPS
        score = (scores[1:].max() + self.whole * scores[0]) / (1 + self.whole)
        return Match(float(scores[0]), scores[1:], float(np.exp(-score)))

    def place(self, table: Array) -> Place:
        """Where in its picture an image matched."""
        return enclose(self.match(table).fit[cluster_map(table)])

    def distances(self, batch: Batch, chosen: Indices, cutoff: float) -> Floats:
        found = [self.match(batch.tables[at]).distance for at in chosen.tolist()]
        return np.column_stack([found, np.zeros(len(chosen))])

    def gaps(self, sketches: Floats) -> Floats:
        """Only copies tie, so a sketch has nothing to add."""
        return np.zeros(len(sketches))


def region_keys(tables: Sequence[Array]) -> Singles:
    """What a shortlist holds of each image: the whole, and each region as a name scores it."""
    keys = np.array([np.resize(it[:, :WIDTH], (1 + REGIONS, WIDTH)) for it in tables], np.float32)
    whole = _WHOLE_FOR_WORDS[0]
    keys[:, 1:] += whole * keys[:, :1]
    keys[:, 1:] /= 1 + whole
    return keys


def _overlaps(start: float, stop: float) -> Floats:
    """How much of each row or column of patches lies between two shares of a side."""
    edges = np.linspace(0, 1, SIDE + 1)
    overlaps = np.maximum(np.diff(np.clip(edges, start, stop)), 0)
    overlaps[min(int(start * SIDE), SIDE - 1)] += 1e-12  # A hairline may be lost to rounding.
    return np.asarray(overlaps / overlaps.max())
