"""Read again, once, the pictures that an earlier version misread or took no metadata from."""

import numpy as np

from nearsight.errors import NearsightError
from nearsight.files.folders import Skipped
from nearsight.files.rereading import may_read_differently
from nearsight.index.tables import renew, within_reach
from nearsight.index_store import records
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.metadata import read_lacking
from nearsight.loading.snapshot import Snapshot
from nearsight.progress import Progress, Reporter
from nearsight.workers import Workers

_UNREAD = "An earlier version may have misread it, and it cannot be read again now."


def read_again(
    store: CollectionStore, workers: Workers, progress: Reporter
) -> tuple[int, list[Skipped]]:
    """How many were read, and which could not be. Those that are away wait for a later run."""
    read_lacking(store, progress)
    with store.session() as session:
        if not (positions := records.unchecked(session)):
            return 0, []
        snapshot = Snapshot.of(store, session)
    sound, suspects = set(), []
    for done, image in enumerate(within_reach(snapshot, np.array(positions)), start=1):
        try:
            if may_read_differently(image.file):
                suspects.append(image.path)
            else:
                sound.add(image.digest)
        except NearsightError:
            continue
        progress(Progress("Checking earlier files", done, len(positions)))
    with store.session(write=True) as session:
        records.mark_checked(session, sound)
    if not suspects:
        return 0, []
    renew(snapshot, snapshot.positions(suspects), workers, progress)
    with store.session() as session:
        left = set(snapshot.column("path", np.array(records.unchecked(session), np.int64)))
    unread = [Skipped(path, _UNREAD) for path in suspects if path in left]
    return len(suspects) - len(unread), unread
