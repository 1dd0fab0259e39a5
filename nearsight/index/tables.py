"""Compute a recipe's tables for the images that lack them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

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


def complete(
    store: CollectionStore,
    recipe: Recipe,
    workers: Workers,
    progress: Reporter,
    wanted: str | None = None,
) -> None:
    """Read the original files again, and use the regions that are stored for them.

    `wanted` is the record whose absence calls for this, if not the recipe's own table.
    """
    key = wanted or recipe.key
    with store.session() as session:
        if not records.lacking(session, key):
            return
        snapshot = Snapshot.of(store, session)
        lacking = np.flatnonzero(records.of_images(session, key)["id"].to_numpy() < 0)
    _, distinct = np.unique(snapshot.column("digest", lacking), return_index=True)
    lacking = lacking[np.sort(distinct)]

    def tasks() -> Iterator[Task[Image, Analysis | str]]:
        for start in range(0, len(lacking), _AT_A_TIME):
            chosen = snapshot.images(lacking[start : start + _AT_A_TIME])
            digests = [image.digest for image in chosen if recipe.parts == "regions"]
            with store.session() as session:
                found = records.stored(session, REGION_MAPS, digests)
            maps = dict(zip(found, records.read(store.folder, found.values()), strict=True))
            for image in chosen:
                yield image, partial(analyse, image.content(), [recipe], maps.get(image.digest))

    stage = f"Describing {recipe.parts}"
    progress(Progress(stage, 0, len(lacking)))
    with Batcher(store) as batcher:
        for done, (image, analysis) in enumerate(workers.run(tasks()), start=1):
            if isinstance(analysis, str):
                raise NearsightError(f"{image.file}: {analysis}")
            batcher.add(image.digest, analysis)
            progress(Progress(stage, done, len(lacking)))
