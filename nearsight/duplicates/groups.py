"""The groups of copies in a collection."""

import numpy as np

from nearsight.duplicates.notes import Notes
from nearsight.duplicates.originals import Originals
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.progress import Reporter


def find_duplicates(store: CollectionStore, progress: Reporter) -> list[list[Image]]:
    """Groups of true copies, largest first. In each, the one to keep comes first."""
    from nearsight.duplicates.grouping import Grouping  # OpenCV and SciPy are slow to import.

    notes = Notes(store)
    originals = Originals(Snapshot.of(store), notes, progress)
    try:
        members = Grouping(originals).groups()
        taken = {it for group in members.values() for it in group}
        identical = set(np.flatnonzero(originals.name_counts > 1).tolist()) - taken
        groups = originals.each(
            "Checking files",
            lambda it: _images(originals, it, members.get(it, [])),
            sorted(identical | set(members)),
        )
    except BaseException:
        notes.save()
        raise
    notes.save(finished=True)
    return sorted((it for it in groups if len(it) > 1), key=lambda it: (-len(it), it[0].path))


def _images(originals: Originals, leader: int, members: list[int]) -> list[Image]:
    """The leader's files, then the others' from the largest. Identical ones stay together."""
    first, *others = ([image for _, image in originals.files(it)] for it in (leader, *members))
    others.sort(key=lambda it: (-it[0].width * it[0].height, -it[0].file_size, it[0].path))
    return [image for files in (first, *others) for image in files]
