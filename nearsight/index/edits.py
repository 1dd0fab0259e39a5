"""Whether the file at an image's place is an edit of it."""

from nearsight.files.pictures import read_picture
from nearsight.index_store import derived
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.images import FileRow
from nearsight.loading.kinds import THUMBNAILS


def is_edit(store: CollectionStore, old: FileRow, new: FileRow) -> bool:
    """Without a thumbnail of each, it cannot be said to be one."""
    if not old.digest:  # All that an older format kept is a time by which its file existed.
        return new.modified <= old.modified
    before, after = (derived.load(store, THUMBNAILS, it.digest) for it in (old, new))
    if before is None or after is None:
        return False
    from nearsight.index.likeness import shows_the_same  # OpenCV would slow every command's start.

    return before == after or shows_the_same(*(read_picture(it).rgb for it in (before, after)))
