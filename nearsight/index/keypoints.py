"""Give images their keypoints. They come from the thumbnail, so no original is decoded again."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from nearsight.engine.keypoints.detection import find_keypoints
from nearsight.errors import NearsightError
from nearsight.files.pictures import read_picture
from nearsight.index.analysis import Analysis, Batcher
from nearsight.index.tables import give_up, is_within_reach
from nearsight.index_store import derived
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.kinds import KEYPOINTS, THUMBNAILS
from nearsight.loading.snapshot import Image
from nearsight.loading.tables import latest_tables
from nearsight.loading.voting import SEGMENT, electorate
from nearsight.progress import Progress, Reporter
from nearsight.workers import Task, Workers

_STAGE, _AT_A_TIME = "Finding keypoints", 1000


def _analyse(thumbnail: bytes, size: tuple[int, int]) -> Analysis:
    return Analysis(size, {KEYPOINTS: find_keypoints(read_picture(thumbnail).rgb).packed()})


def waiting(store: CollectionStore) -> Iterator[Image]:
    """The images that lack keypoints, and have a thumbnail or an original to find them in."""
    snapshot, tables = latest_tables(store, KEYPOINTS)
    lacking = np.flatnonzero(tables.ids < 0)
    for start in range(0, len(lacking), _AT_A_TIME):
        for image in snapshot.images(lacking[start : start + _AT_A_TIME]):
            if derived.exists(store, THUMBNAILS, image.digest) or is_within_reach(image):
                yield image


def _tasks(store: CollectionStore) -> Iterator[Task[str, Analysis]]:
    begun = set()
    for image in waiting(store):
        if image.digest not in begun:
            try:
                thumbnail = image.thumbnail(store)
            except NearsightError:
                derived.discard(store, THUMBNAILS, image.digest)  # If there is one, it is damaged.
                give_up(image)
                continue
            begun.add(image.digest)
            yield image.digest, partial(_analyse, thumbnail, (image.width, image.height))


def complete_keypoints(store: CollectionStore, workers: Workers, progress: Reporter) -> None:
    """Go on until none is waiting, also among images that are added meanwhile."""
    done = 0
    while any(waiting(store)):
        before, total = done, done + latest_tables(store, KEYPOINTS)[1].missing
        progress(Progress(_STAGE, done, total))
        with Batcher(store) as batcher:
            for digest, analysis in workers.run(islice(_tasks(store), SEGMENT)):
                batcher.add(digest, analysis)
                progress(Progress(_STAGE, done := done + 1, max(done, total)))
        if done == before:
            return
        electorate(*latest_tables(store, KEYPOINTS))  # Now, so that no search has much to add.
