"""Each whole change to a collection's images: indexing, uploading, removing and labelling."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nearsight.engine.pipeline import Recipe, base_recipe
from nearsight.errors import NearsightError
from nearsight.files.archives import Delivery
from nearsight.files.folders import Skipped
from nearsight.files.label_matching import Labels, match_labels
from nearsight.files.label_rows import Sheet, read_sheet
from nearsight.index import uploads
from nearsight.index.rescan import IndexReport, Rescan
from nearsight.index.sources import Listing, Roots, list_all, list_named
from nearsight.index.tables import complete
from nearsight.index.upkeep import prepare, tidy
from nearsight.index_store import images
from nearsight.index_store.collections import CollectionStore
from nearsight.loading.kinds import REGION_MAPS
from nearsight.loading.snapshot import Snapshot
from nearsight.progress import Reporter
from nearsight.workers import Workers


@dataclass(frozen=True)
class Indexer:
    """Its user is the sole writer. `extra` is computed besides what is always stored."""

    store: CollectionStore
    extra: Recipe
    workers: Workers
    progress: Reporter

    def add(self, named: Sequence[Path], within: Roots, sheet: Sheet | None) -> IndexReport:
        several = len(named) > 1
        zips = [path for path in named if uploads.is_archive(path.name) and path.is_file()]
        others, deliveries = [path for path in named if path not in zips], []
        try:
            for archive in zips:
                deliveries.append(uploads.unpack(self.store, archive, several))
            listings = list_named(self.store, others, several, within)
        except NearsightError:  # A refused command adds nothing, now or at the next rescan.
            files, paths = self._delivered(deliveries)
            uploads.discard(self.store, files - paths.keys())
            raise
        report = self._run(listings, [], deliveries)
        if sheet:
            renamed = {} if several else self._renamed(listings, deliveries)
            report.add_labels(import_labels(self.store, sheet, renamed=renamed))
        return report

    def _delivered(self, deliveries: list[Delivery]) -> tuple[set[str], dict[str, str]]:
        """The files that were saved, and the paths of those that are images."""
        files = {file for it in deliveries for _, file in it.saved}
        with self.store.session() as session:
            return files, images.uploaded(session, files)

    def _renamed(self, listings: list[Listing], deliveries: list[Delivery]) -> dict[str, str]:
        """The paths of these sources' images that could not have their own, by the latter."""
        _, paths = self._delivered(deliveries)
        given = {name: paths[file] for it in deliveries for name, file in it.saved if file in paths}
        with self.store.session() as session:
            for source in (it.source for it in listings):
                rows = images.of_sources(session, [source.source])
                given |= {source.prefix + row.file: row.path for row in rows}
        return {name: path for name, path in given.items() if name != path}

    def rescan(self, within: Roots, sheet: Sheet | None) -> IndexReport:
        report = self._run(*list_all(self.store, within), [])
        if sheet:
            report.add_labels(import_labels(self.store, sheet))
        return report

    def upload(self, files: Iterable[tuple[str, bytes]]) -> IndexReport:
        return self._run([], [], uploads.keep(self.store, files))

    def _run(
        self, listings: list[Listing], skipped: list[Skipped], deliveries: list[Delivery]
    ) -> IndexReport:
        store, recipes = self.store, list(dict.fromkeys([base_recipe(), self.extra]))
        listings = [*listings, uploads.listing(store, deliveries)] if deliveries else listings
        prepare(store)
        report = Rescan(store, listings, self.progress).run(recipes, self.workers)
        report.skipped += [*skipped, *(it for delivery in deliveries for it in delivery.skipped)]
        report.skipped.sort(key=lambda it: it.path)
        with store.session(write=True) as session:
            images.set_skipped(session, [(it.path, it.reason) for it in report.skipped])
        if deliveries:
            self._settle(deliveries, report)
        tidy(store)
        for recipe in recipes:
            complete(store, recipe, self.workers, self.progress)
        complete(store, base_recipe(), self.workers, self.progress, REGION_MAPS)
        return report

    def _settle(self, deliveries: list[Delivery], report: IndexReport) -> None:
        """Apply the labels files that were delivered, and keep only the files that are images."""
        store, (files, paths) = self.store, self._delivered(deliveries)
        for delivery in deliveries:
            for name, file, came in uploads.labels_files(delivery, paths):
                try:
                    report.add_labels(import_labels(store, read_sheet(store.uploads / file), came))
                except NearsightError as error:
                    report.label_problems.append(Skipped(name, str(error)))
        uploads.discard(store, files - paths.keys())


def import_labels(
    store: CollectionStore,
    sheet: Sheet,
    came: Mapping[str, str] | None = None,
    renamed: Mapping[str, str] | None = None,
) -> Labels:
    """Label the images that `came` with the file, given by the names they had, or else any.

    The old names of `renamed` images mean them, unless the file uses any of their new ones.
    """
    paths = dict(came or {path: path for path in Snapshot.of(store).column("path")})
    labels = match_labels(sheet, paths)
    if renamed and labels.categories.keys().isdisjoint(renamed.values()):
        paths |= renamed
        labels = match_labels(sheet, paths)
    categories = {paths[name]: category for name, category in labels.categories.items()}
    with store.session(write=True) as session:
        images.set_labels(session, categories)
    return Labels(categories, labels.problems)


def remove_images(store: CollectionStore, paths: Iterable[str]) -> None:
    """Delete uploaded images. Those in a folder stay there, and are passed over from now on."""
    doomed = checked_paths(store, paths)
    with store.session(write=True) as session:
        files = images.at_paths(session, doomed)
        own = {it.path: it.file for it in files if it.source == images.UPLOADS}
        outside = [it for it in files if it.path not in own]
        images.set_excluded(session, images.excluded(session) + outside)
        images.set_labels(session, dict.fromkeys(own))
        images.drop(session, doomed)
    uploads.discard(store, own.values())
    tidy(store)


def checked_paths(store: CollectionStore, paths: Iterable[str]) -> list[str]:
    snapshot, chosen = Snapshot.of(store), list(paths)
    for path in chosen:
        snapshot.position(path)
    return chosen
