"""Tiles, colours and further probes are computed when they are first needed."""

from nearsight.engine.pipeline import reading
from nearsight.engine.settings import ResolvedSettings
from nearsight.index.tables import can_complete, complete
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.retry import retry_if_changed
from nearsight.loading.tables import latest_tables
from nearsight.loading.view import View
from nearsight.progress import Reporter, quiet
from nearsight.workers import LOCAL, Workers


def is_prepared(store: CollectionStore, settings: ResolvedSettings) -> bool:
    """Whether every image is described for these settings, or cannot be just now."""
    return not can_complete(store, reading(settings).recipe)


@retry_if_changed
def open_view(
    store: CollectionStore,
    settings: ResolvedSettings,
    progress: Reporter = quiet,
    workers: Workers = LOCAL,
) -> View:
    """The latest revision, with every image described whose original can be read."""
    recipe = reading(settings).recipe
    while True:
        snapshot, tables = latest_tables(store, recipe)
        if tables.missing and can_complete(store, recipe):
            complete(store, recipe, workers, progress)
        elif not tables.missing or latest_tables(store, recipe)[1].stamp == tables.stamp:
            return View(snapshot, settings, tables, progress)  # Else another has just done it.
