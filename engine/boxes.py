"""Find a part of a picture inside other images, whose other parts cost nothing."""

from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Indices, Pixels
from nearsight.engine.batch import Batch
from nearsight.engine.colour import to_lab
from nearsight.engine.pipeline import describe, reading
from nearsight.engine.ranking import Measured
from nearsight.engine.segmentation.partition import Partition
from nearsight.engine.segmentation.regions import find_regions, to_working_size
from nearsight.engine.settings import Settings
from nearsight.engine.signature import Signature
from nearsight.engine.transport.partial import partial_distances

# Probes that say nothing of where a region is, or of what lies outside the box.
SETTINGS = Settings("emd", "l,a,b,contrast-1,colour-contrast-1,square-1,vertical-1,straight-1")
SHORTLIST_EPSILON = 0.45  # Of the spectra that find candidates. From 0.3 to 0.7 does about as well.
# The part may be larger or smaller in the other image, so it is described at each of these shares
# of a picture's area, and at its own.
SHARES = (0.12, 0.25, 0.5)
_GIVE = 0.7  # It needs only this much of its share there, as regions never line up exactly.


@dataclass(frozen=True, eq=False)
class Part:
    """A box's content, cut into regions as if it took up `share` of a picture."""

    share: float
    regions: Partition
    signature: Signature
    batch: Batch

    @classmethod
    def at_each_share(cls, crop: Pixels, own_share: float) -> list["Part"]:
        parts, settings = [], SETTINGS.resolved()
        others = [share for share in SHARES if not 0.8 < share / own_share < 1.25]
        for share in [max(own_share, SHARES[0] / 4), *others]:
            rgb = to_working_size(crop, share)
            regions = Partition(crop, rgb, find_regions(to_lab(rgb)))
            signature = Signature.from_table(describe(regions, reading(settings).recipe), settings)
            parts.append(cls(share * _GIVE, regions, signature, Batch.of([signature], settings)))
        return parts


def score_parts(parts: list[Part], batch: Batch, chosen: Indices, cutoff: float) -> Measured:
    """The `Scorer` of a box: each image's distance is that of the share which suits it best."""
    found = [partial_distances(it.batch[0], batch.stack, chosen, it.share, cutoff) for it in parts]
    return Measured(np.min(found, axis=0)[None], *np.zeros((2, 1, len(chosen))))
