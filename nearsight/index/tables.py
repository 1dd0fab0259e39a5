"""Compute the tables that images lack, or that another pipeline made."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from nearsight import models
from nearsight.engine.arrays import Array, Indices
from nearsight.engine.pipeline import PIPELINE, Recipe, base_recipe
from nearsight.errors import NearsightError
from nearsight.files.folders import Skipped
from nearsight.index.analysis import Analysis, Batcher, analyse
from nearsight.index.passes import sole_pass
from nearsight.index_store import records
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.kinds import REGION_MAPS
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.loading.tables import latest_tables
from nearsight.progress import Progress, Reporter
from nearsight.workers import Task, Workers

_AT_A_TIME, _MOST_NAMED = 1000, 100
_AWAY = "Its original is away or has changed, so "
_OUTDATED = _AWAY + "it is still searched by what an earlier version computed."
_UNDESCRIBED = _AWAY + "searches that need what it lacks leave it out."
# Files that are there but proved useless, so that each search does not read them again.
_useless: set[tuple[object, ...]] = set()


class _Work(NamedTuple):
    recipes: list[Recipe]
    regions: Array | None
    pipeline: int


def _state(image: Image) -> tuple[object, ...] | None:
    """What changes when an image's file does, or `None` if it is away."""
    with suppress(OSError):
        status = image.file.stat()
        return image.digest, image.file, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


def is_within_reach(image: Image) -> bool:
    return (state := _state(image)) is not None and state not in _useless


def give_up(image: Image) -> None:
    if state := _state(image):
        _useless.add(state)


def _lacking(store: CollectionStore, key: str | None) -> tuple[Snapshot, Indices] | None:
    """The images that have no such record or, with no `key`, one from another pipeline."""
    with store.session() as session:
        found = records.lacking(session, key) if key else records.outdated(session, PIPELINE)
        return (Snapshot.of(store, session), np.array(found)) if found else None


def within_reach(snapshot: Snapshot, positions: Indices) -> Iterator[Image]:
    for start in range(0, len(positions), _AT_A_TIME):
        yield from filter(is_within_reach, snapshot.images(positions[start : start + _AT_A_TIME]))


def can_complete(store: CollectionStore, recipe: Recipe) -> bool:
    """Whether any image lacks this table and has an original to compute it from."""
    snapshot, tables = latest_tables(store, recipe)
    return any(within_reach(snapshot, np.flatnonzero(tables.ids < 0)))


def complete(
    store: CollectionStore,
    recipe: Recipe,
    workers: Workers,
    progress: Reporter,
    wanted: str | None = None,
) -> None:
    """Read the originals again, and use their stored regions. Go on past any that are away.

    `wanted` is the record whose absence calls for this, if not the recipe's own table.
    """

    def plan(digests: list[str]) -> Iterator[_Work]:
        with store.session() as session:
            found = records.stored(session, REGION_MAPS, digests * (recipe.parts == "regions"))
            made_by = records.pipelines(session, found)
        maps = dict(zip(found, records.read(store.folder, found.values()), strict=True))
        for digest in digests:  # A table is no newer than the regions that it describes.
            pipeline = made_by[digest][REGION_MAPS] if digest in maps else PIPELINE
            yield _Work([recipe], maps.get(digest), pipeline)

    if lacking := _lacking(store, wanted or recipe.key):
        if not workers.remote and next(within_reach(*lacking), None):
            models.require(recipe.probes, progress)
        _compute(*lacking, plan, Batcher(store), workers, progress, f"Describing {recipe.parts}")


def renew(snapshot: Snapshot, positions: Indices, workers: Workers, progress: Reporter) -> None:
    """Compute all that these images have again. Until an image's turn, its old records serve."""

    def plan(digests: list[str]) -> Iterator[_Work]:
        with snapshot.store.session() as session:
            stored = records.pipelines(session, digests)
        for digest in digests:
            recipes = [base_recipe(), *filter(None, map(Recipe.with_key, stored.get(digest, ())))]
            yield _Work(list(dict.fromkeys(recipes)), None, PIPELINE)

    batcher = Batcher(snapshot.store, renewing=True)
    _compute(snapshot, positions, plan, batcher, workers, progress, "Describing again")


def bring_up_to_date(
    store: CollectionStore, recipes: Sequence[Recipe], workers: Workers, progress: Reporter
) -> list[Skipped]:
    """Compute what is outdated or lacking. Returns the images whose originals were of no use."""
    if outdated := _lacking(store, None):
        renew(*outdated, workers, progress)
    wanted = {recipe.key: recipe for recipe in recipes} | {REGION_MAPS: base_recipe()}
    short = [key for key in wanted if _lacking(store, key)]
    for key in short:
        with sole_pass(store, key, progress):
            complete(store, wanted[key], workers, progress, key)
    left: dict[str, str] = {}
    for asked in [None] * bool(outdated) + short:
        if found := _lacking(store, asked):
            reason = _UNDESCRIBED if asked else _OUTDATED
            left |= dict.fromkeys(found[0].column("path", found[1]), reason)
    skipped = [Skipped(*it) for it in islice(left.items(), _MOST_NAMED)]
    if more := len(left) - len(skipped):
        skipped.append(Skipped(f"{more:,} more", "Their originals are away or have changed too."))
    return skipped


def _compute(
    snapshot: Snapshot,
    positions: Indices,
    plan: Callable[[list[str]], Iterator[_Work]],
    batcher: Batcher,
    workers: Workers,
    progress: Reporter,
    stage: str,
) -> None:
    """Do the work that `plan` gives for each digest, once, from any original that has it."""
    images, begun = within_reach(snapshot, positions), set[str]()

    def tasks() -> Iterator[Task[tuple[Image, int], Analysis | str]]:
        while chosen := list(islice(images, _AT_A_TIME)):
            for image, work in zip(chosen, plan([it.digest for it in chosen]), strict=True):
                if image.digest in begun:
                    continue
                try:
                    content = image.content()
                except NearsightError:
                    give_up(image)
                    continue
                begun.add(image.digest)
                yield (image, work.pipeline), partial(analyse, content, work.recipes, work.regions)

    total = len(set(snapshot.column("digest", positions)))
    progress(Progress(stage, 0, total))
    with batcher:
        for done, ((image, pipeline), analysis) in enumerate(workers.run(tasks()), start=1):
            if isinstance(analysis, str):
                give_up(image)
            else:
                batcher.add(image.digest, analysis, pipeline=pipeline)
            progress(Progress(stage, done, total))
