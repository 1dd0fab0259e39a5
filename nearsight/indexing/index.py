"""The whole of one `index` call: sources, images, extra probes and labels."""

from collections.abc import Sequence
from pathlib import Path

from engine.pipeline import Recipe, base_recipe
from index_store import images
from index_store.collections import Shelf
from nearsight.indexing.rescan import IndexReport, Rescan, prepare
from nearsight.indexing.sources import list_sources
from nearsight.indexing.tables import complete
from nearsight.intake.folders import Skipped
from nearsight.intake.labels import Labels, read_labels
from nearsight.progress import Reporter
from nearsight.snapshot import Snapshot
from nearsight.workers import Workers


def index(
    shelf: Shelf,
    sources: Sequence[Path],
    extra: Recipe,
    within: Sequence[Path] | None,
    refused: Sequence[Skipped],
    workers: Workers,
    progress: Reporter,
) -> IndexReport:
    """The caller is the sole writer. `refused` are files that were left out before this began."""
    recipes = list(dict.fromkeys([base_recipe(), extra]))
    listings, skipped = list_sources(shelf, sources, within)
    prepare(shelf)
    report = Rescan(shelf, listings).run(recipes, workers, progress)
    report.skipped = sorted([*refused, *skipped, *report.skipped], key=lambda it: it.path)
    with shelf.session(write=True) as session:
        images.set_skipped(session, [(it.path, it.reason) for it in report.skipped])
    for recipe in recipes:
        complete(shelf, recipe, workers, progress)
    return report


def import_labels(shelf: Shelf, file: Path | bytes) -> Labels:
    labels = read_labels(file, Snapshot.of(shelf).column("path"))
    with shelf.session(write=True) as session:
        images.set_labels(session, labels.categories)
    return labels
