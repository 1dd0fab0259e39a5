"""Compute a recipe's tables for the images that lack them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.pipeline import Recipe
from nearsight.errors import NearsightError
from nearsight.index.analysis import Analysis, Batcher, analyse
from nearsight.index_store import records
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.kinds import REGION_MAPS
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.progress import Progress, Reporter
from nearsight.workers import Task, Workers

_AT_A_TIME = 1000
# Files that are there but proved useless, so that each search does not read them again.
_useless: set[tuple[object, ...]] = set()


def _state(image: Image) -> tuple[object, ...] | None:
    """What changes when an image's file does, or `None` if it is away."""
    with suppress(OSError):
        status = image.file.stat()
        return image.digest, image.file, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def _give_up(image: Image) -> None:
    if state := _state(image):
        _useless.add(state)


def _lacking(store: CollectionStore, key: str) -> tuple[Snapshot, Indices] | None:
    with store.session() as session:
        if not records.lacking(session, key):
            return None
        ids = records.of_images(session, key)["id"].to_numpy()
        return Snapshot.of(store, session), np.flatnonzero(ids < 0)


def _within_reach(snapshot: Snapshot, positions: Indices) -> Iterator[Image]:
    for start in range(0, len(positions), _AT_A_TIME):
        for image in snapshot.images(positions[start : start + _AT_A_TIME]):
            if (state := _state(image)) and state not in _useless:
                yield image


def can_complete(store: CollectionStore, recipe: Recipe) -> bool:
    """Whether any image lacks this table and has an original to compute it from."""
    lacking = _lacking(store, recipe.key)
    return bool(lacking and next(_within_reach(*lacking), None))


def complete(
    store: CollectionStore,
    recipe: Recipe,
    workers: Workers,
    progress: Reporter,
    wanted: str | None = None,
) -> None:
    """Read the originals again, and use their stored regions. Go on past any that are away.

    `wanted` is the record whose absence calls for this, if not the recipe's own table.
    """
    if not (lacking := _lacking(store, wanted or recipe.key)):
        return
    images, begun = _within_reach(*lacking), set[str]()

    def tasks() -> Iterator[Task[Image, Analysis | str]]:
        while chosen := list(islice(images, _AT_A_TIME)):
            digests = [image.digest for image in chosen if recipe.parts == "regions"]
            with store.session() as session:
                found = records.stored(session, REGION_MAPS, digests)
            maps = dict(zip(found, records.read(store.folder, found.values()), strict=True))
            for image in (it for it in chosen if it.digest not in begun):
                try:
                    content = image.content()
                except NearsightError:
                    _give_up(image)
                    continue
                begun.add(image.digest)
                yield image, partial(analyse, content, [recipe], maps.get(image.digest))

    stage, total = f"Describing {recipe.parts}", len(set(lacking[0].column("digest", lacking[1])))
    progress(Progress(stage, 0, total))
    with Batcher(store) as batcher:
        for done, (image, analysis) in enumerate(workers.run(tasks()), start=1):
            if isinstance(analysis, str):
                _give_up(image)
            else:
                batcher.add(image.digest, analysis)
            progress(Progress(stage, done, total))
