"""Group the copies in a collection. Each image is checked against a few neighbours alone."""

from collections import defaultdict
from functools import lru_cache
from itertools import chain, compress

import numpy as np

from nearsight.engine.arrays import Indices, Pixels, Singles
from nearsight.engine.batch import Batch
from nearsight.engine.copies.matching import (
    OUTLINE,
    PROBES,
    SIDE,
    are_copies,
    miniature,
    outline,
    rough_cuts,
)
from nearsight.engine.settings import Settings
from nearsight.engine.threads import spread
from nearsight.files.pictures import read_picture
from nearsight.index.on_demand import open_view
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.pieces import Pieces
from nearsight.loading.retry import retry_if_changed
from nearsight.loading.saved import saved_array
from nearsight.loading.snapshot import Image
from nearsight.loading.view import View
from nearsight.progress import Progress, Reporter
from nearsight.search.candidates import Shortlister

_NEIGHBOURS, _AT_A_TIME = 8, 512
_PIXELS_A_SAMPLE = 10  # A thumbnail is decoded no larger than a small version of it needs.


@retry_if_changed
def find_duplicates(store: CollectionStore, progress: Reporter) -> list[list[Image]]:
    """Groups, largest first. Within one, the best copy comes first."""
    view = open_view(store, Settings("emd", PROBES).resolved(), progress)
    members = defaultdict(list)
    if len(view.snapshot):
        for position, leader in enumerate(
            saved_array(view, "copies", lambda: _leaders(view)).tolist()
        ):
            members[leader].append(position)
    groups = sorted((group for group in members.values() if group[1:]), key=lambda it: -len(it))
    found = (view.snapshot.images(group) for group in groups)
    return [sorted(images, key=_quality, reverse=True) for images in found]


def _quality(image: Image) -> tuple[int, int]:
    """The file's size puts an original before its recompressed copy."""
    return image.width * image.height, image.file_size


def _pixels(view: View, image: Image, side: int) -> Pixels:
    return read_picture(image.thumbnail(view.snapshot.store), _PIXELS_A_SAMPLE * side**2).rgb


def _outlines(view: View, positions: Indices) -> Pixels:
    """A row for each image of the collection, filled in at `positions`."""
    outlines = np.empty((len(view.snapshot), OUTLINE, OUTLINE), np.uint8)
    for start in range(0, len(positions), _AT_A_TIME):
        some = positions[start : start + _AT_A_TIME]
        images = view.snapshot.images(some)
        outlines[some] = spread(lambda image: outline(_pixels(view, image, OUTLINE)), images)
        view.progress(Progress("Reading thumbnails", start + len(some), len(positions)))
    return outlines


def _candidates(view: View, distinct: Indices, first_of: Indices) -> Indices:
    """(n, 2): each image with its neighbours, and each such pair once."""
    shortlister, everything, pairs = Shortlister.of(view), np.arange(len(view.snapshot)), []

    def neighbours(batch: Batch, chosen: Indices) -> list[Indices]:
        return shortlister.nearest(shortlister.keys(batch, chosen), _NEIGHBOURS + 1, everything)

    shortlister.open()
    rows = chain.from_iterable(Pieces(view).each(distinct, neighbours))
    for image, row in zip(distinct, rows, strict=True):
        others = np.unique(first_of[row])
        pairs.append(np.minimum(image, others) * len(everything) + np.maximum(image, others))
        if len(pairs) % _AT_A_TIME == 0:
            view.progress(Progress("Finding neighbours", len(pairs), len(distinct)))
    found = np.column_stack(np.divmod(np.unique(np.concatenate(pairs)), len(everything)))
    return np.asarray(found[found[:, 0] != found[:, 1]])


def _leaders(view: View) -> Indices:
    """For each image, one that stands for its whole group."""
    from scipy.cluster.hierarchy import DisjointSet

    _, distinct, inverse = np.unique(view.tables.ids, return_index=True, return_inverse=True)
    first_of = distinct[inverse]  # Identical files go by the first of them.
    pairs, outlines = _candidates(view, distinct, first_of), _outlines(view, distinct)

    @lru_cache(_AT_A_TIME)
    def small(position: int) -> Singles:
        return miniature(_pixels(view, view.snapshot.images([position])[0], SIDE))

    def judge(pair: list[int]) -> bool:
        cuts, possible = rough_cuts(outlines[pair].astype(np.float32))
        return possible and are_copies(small(pair[0]), small(pair[1]), cuts)

    joined = DisjointSet(distinct.tolist())
    for start in range(0, len(pairs), _AT_A_TIME):
        some = pairs[start : start + _AT_A_TIME].tolist()
        for pair in compress(some, spread(judge, some)):
            joined.merge(*pair)
        view.progress(Progress("Comparing", start + len(some), len(pairs)))
    return np.array([joined[first] for first in first_of.tolist()])
