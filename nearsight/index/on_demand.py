"""What is computed after indexing or on first use: keypoints, tiles, colours and more probes."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial

from nearsight import models
from nearsight.engine.pipeline import Recipe, reading
from nearsight.engine.probes import PROBE_SETS
from nearsight.engine.settings import GEOMETRY, MODEL_PROBES, ResolvedSettings, Settings
from nearsight.errors import StoreError
from nearsight.index.keypoints import complete_keypoints, waiting
from nearsight.index.passes import is_under_way, sole_pass
from nearsight.index.tables import can_complete, complete
from nearsight.index_store import records
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.kinds import KEYPOINTS
from nearsight.loading.retry import retry_if_changed
from nearsight.loading.tables import latest_tables
from nearsight.loading.view import View
from nearsight.progress import Reporter, quiet
from nearsight.workers import LOCAL, Workers

_ON_THE_SPOT = 32  # Any search finds the keypoints of so many images first, in under a second.


def is_prepared(store: CollectionStore, settings: ResolvedSettings) -> bool:
    """Whether every image is described for these settings, or cannot be just now.

    A search by "auto" makes do with the keypoints that there are.
    """
    if GEOMETRY in settings.rerankers and settings.by != "auto" and any(waiting(store)):
        return False
    return not can_complete(store, reading(settings).recipe)


def is_being_described(store: CollectionStore, settings: ResolvedSettings) -> bool:
    """Whether a pass is computing these settings' tables, in this process or another."""
    return is_under_way(store, reading(settings).recipe.key)


@retry_if_changed
def open_view(
    store: CollectionStore,
    settings: ResolvedSettings,
    progress: Reporter = quiet,
    workers: Workers = LOCAL,
    at_once: bool = False,
) -> View:
    """The latest revision, with every image described that can be.

    If it is wanted `at_once`, what a pass is busy with is left to that, and "auto" does not wait
    for many keypoints.
    """
    recipe, keypoints = reading(settings).recipe, None

    def turn(key: str, work: Callable[[], None]) -> None:
        with nullcontext() if at_once else sole_pass(store, key, progress):
            work()

    while True:
        snapshot, tables = latest_tables(store, recipe)
        if tables.missing and not (at_once and is_under_way(store, recipe.key)):
            if can_complete(store, recipe):
                turn(recipe.key, partial(complete, store, recipe, workers, progress))
                continue
            if latest_tables(store, recipe)[1].stamp != tables.stamp:
                continue  # Another has just done it.
        if GEOMETRY not in settings.rerankers:
            break
        if _wants_keypoints(store, settings, at_once):
            # On a full disk, a search that did not ask for keypoints goes ahead without them.
            with suppress(StoreError) if at_once and settings.by == "auto" else nullcontext():
                turn(KEYPOINTS, partial(complete_keypoints, store, workers, progress))
        latest, keypoints = latest_tables(store, KEYPOINTS)
        if latest.revision == snapshot.revision:
            break
    return View(snapshot, settings, tables, progress, keypoints)


def _wants_keypoints(store: CollectionStore, settings: ResolvedSettings, at_once: bool) -> bool:
    missing = latest_tables(store, KEYPOINTS)[1].missing
    if at_once and missing > _ON_THE_SPOT:
        return settings.by != "auto" and not is_under_way(store, KEYPOINTS)
    return missing > 0


def second_pass(
    store: CollectionStore, workers: Workers, progress: Reporter, keypoints: bool
) -> None:
    """Give new images their keypoints, and what a model has already given the others.

    A pass that is under way elsewhere comes to them in its turn.
    """
    if keypoints and any(waiting(store)) and not is_under_way(store, KEYPOINTS):
        with sole_pass(store, KEYPOINTS, progress):
            complete_keypoints(store, workers, progress)
    for recipe in _by_models(store):
        if can_complete(store, recipe) and not is_under_way(store, recipe.key):
            with sole_pass(store, recipe.key, progress):
                complete(store, recipe, workers, progress)


def _by_models(store: CollectionStore) -> list[Recipe]:
    """The recipes that the collection has tables of, and whose models need no download."""
    named = (it for it in MODEL_PROBES if it in PROBE_SETS and not models.download_size(it))
    if not (recipes := [reading(Settings(probes=it).resolved()).recipe for it in named]):
        return []
    with store.session() as session:
        return [it for it in recipes if records.has_any(session, it.key)]
