"""Whether a search can use a model at once: with no download, no wait and no image left out."""

import numpy as np

from nearsight.engine.pipeline import reading
from nearsight.engine.settings import Settings
from nearsight.index.tables import within_reach
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.tables import latest_tables
from nearsight.models import download_size

_FEW = 16  # So many images can be described on the spot, in about a second.


def is_ready(store: CollectionStore, probes: str) -> bool:
    recipe = reading(Settings(probes=probes).resolved()).recipe
    snapshot, tables = latest_tables(store, recipe)
    if (
        tables.missing > min(_FEW, len(tables.described))
        or not len(snapshot)
        or download_size(probes)
    ):
        return False
    return len(list(within_reach(snapshot, np.flatnonzero(tables.ids < 0)))) == tables.missing
