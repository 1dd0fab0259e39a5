"""Whether the file at an image's place is an edit of it."""

import numpy as np

from nearsight.engine.arrays import Pixels
from nearsight.engine.pipeline import base_recipe, unpack_regions
from nearsight.files.pictures import read_picture
from nearsight.index_store import derived, records
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import FileRow
from nearsight.loading.kinds import REGION_MAPS, THUMBNAILS


def is_edit(store: CollectionStore, old: FileRow, new: FileRow) -> bool:
    """Judged by their thumbnails or, since backups hold none, by their regions."""
    if not old.digest:  # All that an older format kept is a time by which its file existed.
        return new.modified <= old.modified
    # OpenCV would slow every command's start.
    from nearsight.index.likeness import is_page, shows_the_same

    before, after = (derived.load(store, THUMBNAILS, it.digest) for it in (old, new))
    if before is not None and after is not None:
        return before == after or shows_the_same(*(read_picture(it).rgb for it in (before, after)))
    if after is None or is_page(read_picture(after).rgb):  # Regions show no text.
        return False
    painted = _painted_regions(store, old.digest) + _painted_regions(store, new.digest)
    return len(painted) == 2 and shows_the_same(*painted)


def _painted_regions(store: CollectionStore, digest: str) -> list[Pixels]:
    """Each region in its mean L, a and b, if they are stored."""
    recipe = base_recipe()
    with store.session() as session:
        found = [records.stored(session, key, [digest]) for key in (REGION_MAPS, recipe.key)]
    if not all(found):
        return []
    regions, table = records.read(store.folder, (it[digest] for it in found))
    lab = table[:, [recipe.probes.index(name) for name in "lab"]]
    return [np.clip(lab * 2 + (0, 128, 128), 0, 255).astype(np.uint8)[unpack_regions(regions)]]
