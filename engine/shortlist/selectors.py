"""What limits a FAISS search to some ids."""

from functools import lru_cache
from typing import Any

import faiss
import numpy as np

from nearsight.engine.arrays import Indices


def selector_of(ids: Indices | None) -> Any:
    """Making one for 90,000 ids takes as long as the search, so the last few are kept."""
    return None if ids is None else _selector(np.asarray(ids, np.int64).tobytes())


@lru_cache(4)
def _selector(ids: bytes) -> Any:
    return faiss.IDSelectorBatch(np.frombuffer(ids, np.int64))
