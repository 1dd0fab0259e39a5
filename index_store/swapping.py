"""Putting restored files in place, in steps that the next process finishes after a crash.

A folder of checked files becomes `restoring/new` by one rename. Until then the store is as it was,
and from then on no transaction runs before the rest is done.
"""

import itertools
import time
from pathlib import Path

from nearsight.index_store.database import log_of
from nearsight.index_store.recovery import CATALOGUE, COLLECTIONS, DAMAGE_MARK, RECENT

_UNDER_WAY = "restoring"


def swap_in(home: Path, checked: Path) -> Path | None:
    """Under the catalogue's lock, put the folder's files in place of the store's."""
    (home / _UNDER_WAY).mkdir()
    checked.rename(home / _UNDER_WAY / "new")
    return finish_swap(home)


def finish_swap(home: Path) -> Path | None:
    """Finish a swap if one is under way. Returns the folder of what it replaced, if anything."""
    old = home / _UNDER_WAY
    if not old.exists():
        return None
    new, companions = old / "new", [log_of(home / CATALOGUE).name, RECENT, DAMAGE_MARK]
    for name in COLLECTIONS, CATALOGUE:
        if (new / name).exists():
            for replaced in name, *(companions if name == CATALOGUE else []):
                if (home / replaced).exists():
                    (home / replaced).rename(old / replaced)
            (new / name).rename(home / name)
    if new.exists():
        new.rmdir()
    if not any(old.iterdir()):
        old.rmdir()
        return None
    (home / "replaced").mkdir(exist_ok=True)
    now = time.strftime("%Y-%m-%d_%H.%M.%S")
    places = (home / "replaced" / f"{now}_{number}" for number in itertools.count(1))
    return old.rename(next(place for place in places if not place.exists()))
