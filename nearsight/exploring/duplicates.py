"""Group the copies in a collection. Each image is checked against a few neighbours alone."""

from collections import defaultdict
from functools import lru_cache

import numpy as np

from engine.arrays import Indices, Singles
from engine.retrieval.copies import PROBES, are_copies, miniature
from engine.settings import Settings
from engine.threads import spread
from index_store.collections import Shelf
from nearsight.intake.pictures import read_picture
from nearsight.progress import Progress, Reporter
from nearsight.searching.shortlists import Shortlister
from nearsight.searching.view import View
from nearsight.snapshot import Image

_NEIGHBOURS, _AT_A_TIME = 8, 256
_THUMBNAIL_PIXELS = 40_000


def find_duplicates(shelf: Shelf, progress: Reporter) -> list[list[Image]]:
    """Groups, largest first. Within one, the image with the most pixels comes first."""
    view = View.of(shelf, Settings("emd", PROBES).resolved(), progress)
    members = defaultdict(list)
    if len(view.snapshot):
        for position, leader in enumerate(view.saved("copies", lambda: _leaders(view)).tolist()):
            members[leader].append(position)
    groups = sorted((group for group in members.values() if group[1:]), key=lambda it: -len(it))
    found = (view.snapshot.images(group) for group in groups)
    return [sorted(images, key=lambda image: -image.width * image.height) for images in found]


def _leaders(view: View) -> Indices:
    """For each image, one that stands for its whole group."""
    from scipy.cluster.hierarchy import DisjointSet

    snapshot, everything = view.snapshot, np.arange(len(view.snapshot))
    _, firsts, inverse = np.unique(view.records.ids, return_index=True, return_inverse=True)
    first_of = firsts[inverse]  # Identical files go by the first of them.
    joined = DisjointSet(firsts.tolist())
    seen: set[tuple[int, int]] = set()

    @lru_cache(2 * _AT_A_TIME * _NEIGHBOURS)
    def small(position: int) -> Singles:
        thumbnail = snapshot.images([position])[0].thumbnail(snapshot.shelf)
        return miniature(read_picture(thumbnail, _THUMBNAIL_PIXELS).rgb)

    for start in range(0, len(firsts), _AT_A_TIME):
        some: Indices = firsts[start : start + _AT_A_TIME]
        neighbours = Shortlister.of(view).nearest(view.load(some), _NEIGHBOURS + 1, everything)
        pairs = {
            (min(a, b), max(a, b))
            for a, row in zip(some.tolist(), neighbours, strict=True)
            for b in first_of[row].tolist()
            if a != b
        }
        new = sorted(pairs - seen)
        seen |= pairs
        verdicts = spread(lambda pair: are_copies(*map(small, pair)), new)
        for pair in np.array(new)[verdicts].tolist():
            joined.merge(*pair)
        view.progress(Progress("Comparing", start + len(some), len(firsts)))
    return np.array([joined[first] for first in first_of.tolist()])
