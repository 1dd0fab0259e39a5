"""A named set of images with their signatures: everything that can be asked of one."""

import itertools
import json
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from engine.checks import checked_count
from engine.errors import NearsightError
from engine.pipeline import PIPELINE, reading
from engine.probes import PROBE_SETS
from engine.settings import Settings
from index_store import collections, images, records, runs
from index_store.collections import Shelf
from nearsight.evaluating import run as evaluating
from nearsight.evaluating.plan import combinations
from nearsight.evaluating.report import Evaluation, Run
from nearsight.explaining import Explanation
from nearsight.exploring.duplicates import find_duplicates
from nearsight.exploring.layout import Layout, lay_out
from nearsight.home import home, store_faults
from nearsight.indexing import uploads
from nearsight.indexing.index import import_labels, index
from nearsight.indexing.rescan import IndexReport
from nearsight.indexing.sources import locate
from nearsight.intake.folders import Skipped
from nearsight.intake.labels import Labels, read_labels
from nearsight.intake.pictures import Picture, read_picture
from nearsight.intake.spreadsheets import to_csv
from nearsight.naming import checked_category, checked_name
from nearsight.pairs import Options, inherited
from nearsight.progress import Reporter, quiet
from nearsight.searching.boxes import Box, explain_box, search_box
from nearsight.searching.query import Query, example, picture_source, side
from nearsight.searching.results import Result
from nearsight.searching.search import MOST_EXAMPLES, MOST_HITS, Ask, search, shortlist_recall
from nearsight.searching.view import View
from nearsight.snapshot import Image, Snapshot
from nearsight.workers import LOCAL, workers

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Summary:
    """An `outdated` collection comes from another pipeline, and must be indexed again."""

    name: str
    images: int
    note: str
    outdated: bool


@store_faults()
def list_collections() -> list[Summary]:
    return [
        Summary(header.name, count, header.note, header.pipeline != PIPELINE)
        for header, count in collections.listing(home())
    ]


def name_for(source: Location) -> str:
    """The collection that holds this source or else a free name, like the source's own."""
    location, taken = locate(source, None), [summary.name for summary in list_collections()]
    for name in taken:
        if Collection.open(name).sources() == [str(location)]:
            return name
    stem = checked_name(
        (location.stem if location.is_file() else location.name)[:100] or "pictures"
    )
    names = (f"{stem} ({number})" if number > 1 else stem for number in itertools.count(1))
    # An archive is unpacked, so its collection has no source to be known by.
    fits = location.is_file() and stem in taken and not Collection.open(stem).sources()
    return stem if fits else next(name for name in names if name not in taken)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


@dataclass(frozen=True)
class Collection:
    """A handle that holds nothing open. Threads and processes can each use it at any time."""

    _shelf: Shelf

    @classmethod
    @store_faults()
    def create(cls, name: str, note: str = "") -> "Collection":
        return cls(collections.create(home(), checked_name(name), PIPELINE, note))

    @classmethod
    @store_faults()
    def open(cls, name: str, create: bool = False) -> "Collection":
        if shelf := collections.find(home(), checked_name(name)):
            return cls(shelf)
        if create:
            return cls.create(name)
        known = ", ".join(f'"{summary.name}"' for summary in list_collections()[:10])
        advice = f"there is {known}" if known else "make one with `nearsight index`"
        raise NearsightError(f'There is no collection named "{name}"; {advice}.')

    @property
    @store_faults()
    def name(self) -> str:
        return self._shelf.header().name

    @store_faults()
    def rename(self, name: str) -> None:
        self._shelf.update(name=checked_name(name))

    @store_faults()
    def delete(self) -> None:
        """Remove the collection with its uploads. Source folders are never touched."""
        self._shelf.delete()

    @property
    @store_faults()
    def defaults(self) -> Settings:
        """What a search uses where it is told nothing else."""
        return Settings(**json.loads(self._shelf.header().defaults))

    @store_faults()
    def set_defaults(self, settings: Settings) -> None:
        chosen = replace(settings.resolved(), exact=False, shortlist=None)
        self._shelf.update(defaults=json.dumps(asdict(chosen)))

    # Changing what is in it.

    @store_faults()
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
        file = labels if labels is None or isinstance(labels, bytes) else Path(labels).expanduser()
        if file is not None:
            read_labels(file, [])  # A bad file is refused before the long work.
        with self._shelf.sole_writer(), workers(scheduler) as pool:
            report = index(self._shelf, locations, recipe, within, [], pool, progress)
        if file is not None:
            report.add_labels(import_labels(self._shelf, file))
        return report

    @store_faults()
    def upload(self, files: Iterable[tuple[str, bytes]], progress: Reporter = quiet) -> IndexReport:
        """Keep and index (name, content) pairs: pictures, ZIP archives and labels files."""
        shelf, recipe = self._shelf, reading(Settings().resolved()).recipe
        with shelf.sole_writer():
            refused = uploads.keep(shelf, files)
            report = index(shelf, [shelf.uploads], recipe, None, refused, LOCAL, progress)
            for name, content in uploads.take_labels_files(shelf):
                try:
                    report.add_labels(import_labels(shelf, content))
                except NearsightError as error:
                    report.label_problems.append(Skipped(name, str(error)))
        return report

    @store_faults()
    def remove_images(self, paths: Iterable[str]) -> None:
        """Take images out. Files in a source folder stay there, and rescans pass over them."""
        with self._shelf.sole_writer():
            uploads.remove_images(self._shelf, paths)

    @store_faults()
    def restore_images(self) -> None:
        """Let the next rescan bring back the removed images that are still in their folders."""
        with self._shelf.session(write=True) as session:
            images.set_excluded(session, [])

    @store_faults()
    def set_category(self, paths: Iterable[str], category: str | None) -> None:
        """Label images. "" means no category, and `None` goes back to their folder's."""
        snapshot, chosen = Snapshot.of(self._shelf), list(paths)
        for path in chosen:
            snapshot.position(path)
        with self._shelf.session(write=True) as session:
            images.set_labels(
                session, dict.fromkeys(chosen, category and checked_category(category))
            )

    @store_faults()
    def import_labels(self, file: Location | bytes) -> Labels:
        return import_labels(self._shelf, file if isinstance(file, bytes) else Path(file))

    # Looking at what is in it.

    @store_faults()
    def __len__(self) -> int:
        return len(Snapshot.of(self._shelf))

    @store_faults()
    def categories(self) -> dict[str, int]:
        """The number of images in each category. Those with none are under ""."""
        names, codes = Snapshot.of(self._shelf).categories
        return dict(sorted(zip(names, np.bincount(codes).tolist(), strict=True)))

    @store_faults()
    def images(
        self, category: str | None = None, start: int = 0, stop: int | None = None
    ) -> list[Image]:
        """A slice of the images, in order of path."""
        snapshot = Snapshot.of(self._shelf)
        return snapshot.images(snapshot.in_category(category)[start:stop])

    @store_faults()
    def image(self, path: str) -> Image:
        snapshot = Snapshot.of(self._shelf)
        return snapshot.images([snapshot.position(path)])[0]

    def thumbnail(self, image: Image) -> bytes:
        """A JPEG of at most 384 pixels a side."""
        return image.thumbnail(self._shelf)

    @store_faults()
    def picture(self, query: Query) -> Picture:
        """A query's upright pixels, as every measure sees them."""
        return read_picture(picture_source(Snapshot.of(self._shelf), query))

    @store_faults()
    def sources(self) -> list[str]:
        with self._shelf.session() as session:
            return [source.location for source in images.sources(session)]

    @store_faults()
    def skipped(self) -> list[Skipped]:
        """What the last indexing left out, and why."""
        with self._shelf.session() as session:
            return [Skipped(*row) for row in images.skipped(session)]

    @store_faults()
    def is_prepared(self, **options: Unpack[Options]) -> bool:
        """Whether a search with these settings can start without describing images first."""
        recipe = reading(Settings(**options).over(self.defaults).resolved()).recipe
        with self._shelf.session() as session:
            return not records.lacking(session, recipe.key)

    @store_faults()
    def prepare(self, progress: Reporter = quiet, **options: Unpack[Options]) -> None:
        """Compute now what the first search with these settings would."""
        self._view(options, progress)

    @store_faults()
    def labels_csv(self) -> bytes:
        snapshot = Snapshot.of(self._shelf)
        rows = zip(snapshot.column("path"), snapshot.column("category"), strict=True)
        return to_csv(["path", "category"], rows)

    # Asking.

    def _view(self, options: Options, progress: Reporter, *queries: Query) -> View:
        settings = inherited(Settings(**options), *queries).over(self.defaults)
        return View.of(self._shelf, settings.resolved(), progress)

    @store_faults()
    def search(
        self,
        query: Query | Sequence[Query],
        *,
        top: int = 20,
        unlike: Query | Sequence[Query] = (),
        category: str | None = None,
        box: Box | None = None,
        diffuse: bool = False,
        progress: Reporter = quiet,
        **options: Unpack[Options],
    ) -> Result:
        """The `top` images nearest to one or more examples, and far from any `unlike` ones.

        With `box`, (x, y, width, height) in the query's pixels, those that contain that part.
        """
        started, like, unlike = time.perf_counter(), _listed(query), _listed(unlike)
        top = checked_count(top, "The number of results", MOST_HITS)
        for count in (len(like), len(like) + len(unlike)):
            checked_count(count, "The number of examples", MOST_EXAMPLES)
        if box is not None:
            if like[1:] or unlike or diffuse:
                raise NearsightError("A box goes with one example alone, and without diffusion.")
            Settings(**options).resolved()  # They are checked, though a box has its own measure.
            found = search_box(self._shelf, like[0], box, top, category, progress)
        else:
            view = self._view(options, progress, *like)
            examples = [example(view, it) for it in [*like, *unlike]]
            found = search(
                view, Ask(examples[: len(like)], examples[len(like) :], top, category, diffuse)
            )
        return replace(found, seconds=time.perf_counter() - started)

    @store_faults()
    def explain(
        self, query: Query, other: Query, *, box: Box | None = None, **options: Unpack[Options]
    ) -> Explanation:
        """What a search's distance between two images is made of, on the regions it used."""
        snapshot = Snapshot.of(self._shelf)
        if box is not None:
            return explain_box(snapshot, query, other, box)
        settings = inherited(Settings(**options), query, other).over(self.defaults).resolved()
        return Explanation.of(
            side(snapshot, query, settings), side(snapshot, other, settings), settings
        )

    @store_faults()
    def shortlist_recall(
        self, queries: int = 20, top: int = 20, **options: Unpack[Options]
    ) -> float:
        """The share of the exact `top` that searches with these settings find, on a sample."""
        count = checked_count(queries, "The number of queries", MOST_HITS)
        top = checked_count(top, "The number of results", MOST_HITS)
        return shortlist_recall(self._view(options, quiet), count, top)

    @store_faults()
    def duplicates(self, progress: Reporter = quiet) -> list[list[Image]]:
        """Groups of identical, resized, recompressed or slightly cropped copies, largest first."""
        return find_duplicates(self._shelf, progress)

    @store_faults()
    def layout(self, probes: str | None = None, progress: Reporter = quiet) -> Layout:
        """A 2D map on which similar images lie close together."""
        chosen = probes or (self.defaults.probes if self.defaults.probes in PROBE_SETS else None)
        return lay_out(View.of(self._shelf, Settings("emd", chosen).resolved(), progress))

    # Evaluating.

    @store_faults()
    def evaluate(
        self,
        settings: Sequence[Settings] | None = None,
        *,
        queries: int | None = None,
        diffuse: bool = False,
        scheduler: str | None = None,
        progress: Reporter = quiet,
        **choices: Any,
    ) -> Evaluation:
        """Score a list of `settings`, or each combination of `choices`: fields of `Settings`,
        each one value or a list. An unfinished run of the same plan goes on where it stopped.
        """
        chosen = (
            self.combinations(**choices) if settings is None else [it.resolved() for it in settings]
        )
        with workers(scheduler) as pool:
            return evaluating.evaluate(self._shelf, chosen, queries, diffuse, pool, progress)

    def combinations(self, **choices: Any) -> tuple[Settings, ...]:
        """The distinct settings that `evaluate` would score."""
        return combinations(choices, self.defaults)

    @store_faults()
    def estimate_seconds(self, settings: Sequence[Settings], queries: int | None = None) -> float:
        """About how long `evaluate` would take here. It prepares the settings first."""
        return evaluating.estimate_seconds(self._shelf, [it.resolved() for it in settings], queries)

    @store_faults()
    def runs(self) -> list[Run]:
        """The stored evaluations, newest first."""
        return evaluating.stored_runs(self._shelf)

    @store_faults()
    def evaluation(self, run: str) -> Evaluation:
        return evaluating.load(self._shelf, run)

    @store_faults()
    def delete_run(self, run: str) -> None:
        with self._shelf.session(write=True) as session:
            runs.delete(session, run)
