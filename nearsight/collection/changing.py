"""Changing what is in a collection."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from nearsight.collection.handle import Handle, Location
from nearsight.engine.pipeline import base_recipe, reading
from nearsight.engine.settings import Settings
from nearsight.files.label_matching import Labels
from nearsight.files.label_rows import Sheet, read_sheet
from nearsight.index.indexer import Indexer, checked_paths, import_labels, remove_images
from nearsight.index.rescan import IndexReport
from nearsight.index.sources import locate
from nearsight.index_store import images
from nearsight.naming import checked_category
from nearsight.progress import Reporter, quiet
from nearsight.workers import LOCAL, workers


def _sheet(file: Location | bytes) -> Sheet:
    return read_sheet(file if isinstance(file, bytes) else Path(os.path.expanduser(file)))  # noqa: PTH111


class Changing(Handle):
    def index(
        self,
        *sources: Location,
        labels: Location | bytes | None = None,
        probes: str | None = None,
        scheduler: str | None = None,
        within: Sequence[Path] | None = None,
        progress: Reporter = quiet,
    ) -> IndexReport:
        """Add folders, files or ZIP archives or, given none, look through all sources again.

        Only new and changed files are computed. With `within`, nothing outside those folders is.
        """
        locations = list(dict.fromkeys(locate(source, within) for source in sources))
        recipe = reading(Settings(probes=probes).resolved()).recipe
        sheet = None if labels is None else _sheet(labels)  # A bad one is refused at once.
        with self._store.sole_writer(), workers(scheduler) as pool:
            indexer = Indexer(self._store, recipe, pool, progress)
            if locations:
                return indexer.add(locations, within, sheet)
            return indexer.rescan(within, sheet)

    def upload(self, files: Iterable[tuple[str, bytes]], progress: Reporter = quiet) -> IndexReport:
        """Keep and index (name, content) pairs: pictures, ZIP archives and labels files."""
        with self._store.sole_writer():
            return Indexer(self._store, base_recipe(), LOCAL, progress).upload(files)

    def remove_images(self, paths: Iterable[str]) -> None:
        """Take images out. Files in a source folder stay there, and rescans pass over them."""
        with self._store.sole_writer():
            remove_images(self._store, paths)

    def restore_images(self) -> None:
        """Let the next rescan bring back the removed images that are still in their folders."""
        with self._store.session(write=True) as session:
            images.set_excluded(session, [])

    def set_category(self, paths: Iterable[str], category: str | None) -> None:
        """Label images. "" means no category, and `None` goes back to their folder's."""
        chosen = checked_paths(self._store, paths)
        with self._store.session(write=True) as session:
            images.set_labels(
                session, dict.fromkeys(chosen, category and checked_category(category))
            )

    def import_labels(self, file: Location | bytes) -> Labels:
        return import_labels(self._store, _sheet(file))
