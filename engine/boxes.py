"""Find a part of a picture inside other images, whose other parts cost nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Floats, Indices, PartMap, Pixels
from nearsight.engine.batch import Batch
from nearsight.engine.colour import to_lab
from nearsight.engine.pipeline import describe, reading
from nearsight.engine.segmentation.bounds import Place, enclose
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.regions import find_regions, stretch, to_working_size
from nearsight.engine.settings import ResolvedSettings
from nearsight.engine.signature import Signature
from nearsight.engine.transport.greedy import Matching
from nearsight.engine.transport.partial import partial_distances, partial_plan

# Probes that say nothing of where a region is, or of what lies outside the box.
PROBES = "l,a,b,contrast-1,colour-contrast-1,square-1,vertical-1,straight-1"
SHORTLIST_EPSILON = 0.45  # Of their spectra, which find candidates. 0.3 to 0.7 does about as well.
# The part may be larger or smaller in the other image, so it is described at each of these shares
# of a picture's area, and at its own.
SHARES = (0.12, 0.25, 0.5)
_GIVE = 0.7  # It needs only this much of its share there, as regions never line up exactly.
_CELLS = 24  # Where a part lies is found on a grid with so many cells a side.


@dataclass(frozen=True, eq=False)
class Part:
    """Some regions, which are to be matched to `share` of another image's weight."""

    share: float
    signature: Signature
    batch: Batch


def cut_at_each_share(
    crop: Pixels, own_share: float, settings: ResolvedSettings
) -> dict[Part, Partition]:
    """A box's content, cut into regions as if it took up more or less of a picture."""
    parts, others = {}, [share for share in SHARES if not 0.8 < share / own_share < 1.25]
    for share in [max(own_share, SHARES[0] / 4), *others]:
        rgb = to_working_size(crop, share)
        regions = Partition(crop, rgb, find_regions(to_lab(rgb)))
        signature = Signature.from_table(describe(regions, reading(settings).recipe), settings)
        parts[Part(share * _GIVE, signature, Batch.of([signature], settings))] = regions
    return parts


@dataclass(frozen=True)
class PartScorer:
    """Each image's distance is that of whichever of the `parts` suits it best."""

    parts: Sequence[Part]

    def distances(self, batch: Batch, chosen: Indices, cutoff: float) -> Floats:
        found = [
            partial_distances(it.batch[0], batch.stack, chosen, it.share, cutoff)
            for it in self.parts
        ]
        return np.column_stack([np.min(found, axis=0), np.zeros(len(chosen))])

    def gaps(self, sketches: Floats) -> Floats:
        """A whole image's sketch says nothing about a part of it."""
        return np.zeros(len(sketches))

    def best_match(self, image: Batch) -> tuple[Part, Matching, float]:
        """The part that suits one image best, where it goes, and at what distance."""
        solved = ((it, *partial_plan(it.batch[0], image[0], it.share)) for it in self.parts)
        return min(solved, key=lambda found: found[2])

    def _received(self, image: Batch) -> tuple[float, Floats]:
        """The best part's share, and how much of that part goes to each point of one image."""
        part, matching, _ = self.best_match(image)
        received = np.bincount(matching.sinks, matching.amounts, len(image[0].mass))
        return part.share, received.astype(float)

    def found_in(self, image: Batch) -> tuple[Part, Indices]:
        """The regions of one image that the part is matched to, as a part to search with.

        With it comes each region's row in that part, or -1.
        """
        share, received = self._received(image)
        signature = Signature(image[0].rows[received > 0], received[received > 0])
        rows = np.where(received > 0, np.cumsum(received > 0) - 1, -1)[image.places]
        return Part(share, signature, Batch.of([signature], image.settings)), rows

    def place(self, image: Batch, regions: PartMap) -> Place:
        """Where the part lies in one image, which has this map of its regions."""
        _, received = self._received(image)
        cover = (received / image[0].mass)[image.places][stretch(regions, _CELLS, _CELLS)]
        return enclose(cover / (cover.max() or 1))
