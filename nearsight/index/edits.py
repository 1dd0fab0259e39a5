"""Tell an edited picture from a different one that has been put at its name."""

import numpy as np
from PIL import Image

from nearsight.files.pictures import read_picture
from nearsight.index_store import derived
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import FileRow
from nearsight.loading.kinds import THUMBNAILS


def is_edit(store: CollectionStore, old: FileRow, new: FileRow) -> bool:
    """Whether `new` shows what `old` did. Without a thumbnail of each, that cannot be said."""
    if not old.digest:  # All that an older format kept is a time by which its file existed.
        return new.modified <= old.modified
    before, after = (derived.load(store, THUMBNAILS, it.digest) for it in (old, new))
    if before is None or after is None:
        return False
    a, b = (
        np.asarray(Image.fromarray(read_picture(bytes(it)).rgb).convert("L").resize((32, 32)))
        for it in (before, after)
    )
    return bool(a.std() and b.std() and np.corrcoef(a.ravel(), b.ravel())[0, 1] > 0.95)
