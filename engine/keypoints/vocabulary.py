"""The fixed tables that shorten SIFT descriptors and sort them into visual words.

They are the same for every collection, so nothing is trained when pictures are added.
`scripts/experiments/vocabulary.py` makes them.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nearsight.engine.arrays import Singles

FILE = Path(__file__).with_name("vocabulary.npz")
CENTRES = 256  # For each half of a descriptor. A word is a pair of them.
SIGNATURE_BITS = 64


class Vocabulary(NamedTuple):
    mean: Singles  # (128,), of RootSIFT descriptors.
    axes: Singles  # (2 * HALF, 128)
    centres: Singles  # (2, CENTRES, HALF), in whole numbers.
    planes: Singles  # (SIGNATURE_BITS, 2 * HALF), in whole numbers.


@cache
def vocabulary() -> Vocabulary:
    with np.load(FILE) as tables:
        return Vocabulary(*(tables[name].astype(np.float32) for name in Vocabulary._fields))
