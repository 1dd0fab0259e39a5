"""Keep on disk what was worked out from signatures, for as long as those stay the same."""

import hashlib
import io
from collections.abc import Callable

import numpy as np

from nearsight.engine.arrays import Array
from nearsight.engine.pipeline import reading
from nearsight.index_store import derived
from nearsight.loading.view import View

_ARRAYS = "arrays"
_DERIVED = 2  # Raise this with any change to saved indexes or arrays, so that they are made again.


def file_key(view: View, key: object) -> str:
    """The name of a derived file. `key` must have the same `repr` in every process."""
    named = repr((_DERIVED, reading(view.settings), key))
    return hashlib.sha256(named.encode()).hexdigest()[:32]


def saved_array(view: View, key: object, make: Callable[[], Array]) -> Array:
    """What `make` works out from the view's signatures."""
    store, stamp, name = view.snapshot.store, view.tables.stamp, file_key(view, key)
    found = derived.load(store, _ARRAYS, name)
    if found and found[: len(stamp)] == stamp:
        return np.asarray(np.load(io.BytesIO(found[len(stamp) :])))
    made, content = make(), io.BytesIO()
    np.save(content, made)
    derived.save(store, _ARRAYS, name, stamp + content.getvalue())
    return made
