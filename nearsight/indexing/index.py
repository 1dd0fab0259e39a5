"""Each whole change to a collection's images: indexing, uploading, removing and labelling."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.errors import NearsightError
from engine.pipeline import Recipe, base_recipe
from index_store import images
from index_store.collections import Shelf
from nearsight.indexing import uploads
from nearsight.indexing.analysis import REGION_MAPS
from nearsight.indexing.rescan import IndexReport, Rescan, prepare, tidy
from nearsight.indexing.sources import Listing, Roots, list_all, list_named
from nearsight.indexing.tables import complete
from nearsight.intake.archives import Delivery
from nearsight.intake.folders import Skipped
from nearsight.intake.labels import Labels, match_labels
from nearsight.intake.sheets import Sheet, read_sheet
from nearsight.progress import Reporter
from nearsight.snapshot import Snapshot
from nearsight.workers import Workers


@dataclass(frozen=True)
class Indexer:
    """Its user is the sole writer. `extra` is computed besides what is always stored."""

    shelf: Shelf
    extra: Recipe
    workers: Workers
    progress: Reporter

    def add(self, named: Sequence[Path], within: Roots) -> IndexReport:
        several = len(named) > 1
        zips = [path for path in named if uploads.is_archive(path.name) and path.is_file()]
        deliveries = [uploads.unpack(self.shelf, archive, several) for archive in zips]
        others = [path for path in named if path not in zips]
        return self._run(list_named(self.shelf, others, several, within), [], deliveries)

    def rescan(self, within: Roots) -> IndexReport:
        return self._run(*list_all(self.shelf, within), [])

    def upload(self, files: Iterable[tuple[str, bytes]]) -> IndexReport:
        return self._run([], [], uploads.keep(self.shelf, files))

    def _run(
        self, listings: list[Listing], skipped: list[Skipped], deliveries: list[Delivery]
    ) -> IndexReport:
        shelf, recipes = self.shelf, list(dict.fromkeys([base_recipe(), self.extra]))
        listings = [*listings, uploads.listing(shelf, deliveries)] if deliveries else listings
        prepare(shelf)
        report = Rescan(shelf, listings).run(recipes, self.workers, self.progress)
        report.skipped += [*skipped, *(it for delivery in deliveries for it in delivery.skipped)]
        report.skipped.sort(key=lambda it: it.path)
        with shelf.session(write=True) as session:
            images.set_skipped(session, [(it.path, it.reason) for it in report.skipped])
        if deliveries:
            self._settle(deliveries, report)
        tidy(shelf)
        for recipe in recipes:
            complete(shelf, recipe, self.workers, self.progress)
        complete(shelf, base_recipe(), self.workers, self.progress, REGION_MAPS)
        return report

    def _settle(self, deliveries: list[Delivery], report: IndexReport) -> None:
        """Apply the labels files that were delivered, and keep only the files that are images."""
        shelf, paths = self.shelf, uploads.indexed(self.shelf)
        for delivery in deliveries:
            for name, file, came in uploads.labels_files(delivery, paths):
                try:
                    report.add_labels(import_labels(shelf, read_sheet(shelf.uploads / file), came))
                except NearsightError as error:
                    report.label_problems.append(Skipped(name, str(error)))
        uploads.discard(shelf, {file for it in deliveries for _, file in it.saved} - paths.keys())


def import_labels(shelf: Shelf, sheet: Sheet, came: Mapping[str, str] | None = None) -> Labels:
    """Label the images that `came` with the file, given by the names they had, or else any."""
    paths = came or {path: path for path in Snapshot.of(shelf).column("path")}
    labels = match_labels(sheet, paths)
    categories = {paths[name]: category for name, category in labels.categories.items()}
    with shelf.session(write=True) as session:
        images.set_labels(session, categories)
    return Labels(categories, labels.problems)


def remove_images(shelf: Shelf, paths: Iterable[str]) -> None:
    """Delete uploaded images. Those in a folder stay there, and are passed over from now on."""
    snapshot, doomed = Snapshot.of(shelf), list(paths)
    origins = dict(zip(doomed, snapshot.origins(map(snapshot.position, doomed)), strict=True))
    own = {path: file for path, (source, file) in origins.items() if source == images.UPLOADS}
    with shelf.session(write=True) as session:
        outside = {origin for path, origin in origins.items() if path not in own}
        images.set_excluded(session, images.excluded(session) | outside)
        images.set_labels(session, dict.fromkeys(own))
        images.drop(session, doomed)
    uploads.discard(shelf, own.values())
    tidy(shelf)
