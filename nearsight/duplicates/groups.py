"""The groups of copies in a collection."""

from collections.abc import Sequence

import numpy as np

from nearsight.duplicates.notes import Notes
from nearsight.duplicates.originals import Originals
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.progress import Reporter
from nearsight.search.filters import Filter, passing


def find_duplicates(
    store: CollectionStore, filters: Sequence[Filter], progress: Reporter
) -> list[list[Image]]:
    """Groups of true copies, largest first. In each, the one to keep comes first."""
    from nearsight.duplicates.grouping import Grouping  # OpenCV and SciPy are slow to import.

    notes, snapshot = Notes(store), Snapshot.of(store)
    originals = Originals(snapshot, notes, progress, passing(snapshot, filters))
    with notes.saving(tidy=not filters):
        members = Grouping(originals).groups()
        taken = {it for group in members.values() for it in group}
        identical = set(np.flatnonzero(originals.name_counts > 1).tolist()) - taken
        groups = originals.each(
            "Checking files",
            lambda it: _images(originals, it, members.get(it, [])),
            sorted(identical | set(members)),
        )
    return sorted((it for it in groups if len(it) > 1), key=lambda it: (-len(it), it[0].path))


def _images(originals: Originals, leader: int, members: list[int]) -> list[Image]:
    """The leader's files, then the others' from the largest. Identical ones stay together."""
    first, *others = ([image for _, image in originals.files(it)] for it in (leader, *members))
    others.sort(key=lambda it: (-it[0].width * it[0].height, -it[0].file_size, it[0].path))
    return [image for files in (first, *others) for image in files]
