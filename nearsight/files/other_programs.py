"""Folders in which other programs keep copies of pictures, which are not the pictures to index."""

import re

_SNAPSHOTS = re.compile(r"[#~.@]snapshots?|@recently-snapshot|@sharesnap|\.zfs")
_RECYCLE_BINS = re.compile(r"[#@.]recycle|\$recycle\.bin|\.trash(es|-\d+)?|network trash folder")
_LIGHTROOM_DATA = (".lrdata", ".lrcat-data")
_APPLE_LIBRARIES = (".photoslibrary", ".photolibrary", ".migratedphotolibrary", ".aplibrary")
_ORIGINALS = ("originals", "masters")


def why_passed_over(parent: str, name: str) -> str | None:
    """What a folder is, if it is one of these, from its own name and its parent's."""
    parent, name = parent.lower(), name.lower()
    if _SNAPSHOTS.fullmatch(name):
        kind = "snapshots of other folders"
    elif _RECYCLE_BINS.fullmatch(name):
        kind = "deleted files"
    elif (
        name.endswith(_LIGHTROOM_DATA)
        or (parent.endswith(_APPLE_LIBRARIES) and name not in _ORIGINALS)
        or (name == "cache" and parent.endswith(("captureone", ".cocatalog")))
    ):
        kind = "a photo program's previews and data"
    else:
        return None
    return f"The folder holds {kind}, and was passed over."
