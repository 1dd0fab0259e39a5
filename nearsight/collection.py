"""`Collection`: everything that can be asked of a named set of images.

Each method hands over to its use case, which does the work.
"""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from nearsight.duplicates.groups import find_duplicates
from nearsight.engine.pipeline import PIPELINE, base_recipe, reading
from nearsight.engine.settings import Options, ResolvedSettings, Settings
from nearsight.errors import NearsightError
from nearsight.evaluate import run as evaluating
from nearsight.evaluate.plan import combine
from nearsight.evaluate.report import Evaluation, Run
from nearsight.evaluate.stored import load_evaluation, stored_runs
from nearsight.explanation.base import Explanation
from nearsight.files.csv_cells import to_csv
from nearsight.files.folders import Skipped
from nearsight.files.label_matching import Labels
from nearsight.files.label_rows import Sheet, read_sheet
from nearsight.files.pictures import Picture, read_picture
from nearsight.home import home
from nearsight.index.indexer import Indexer, checked_paths, import_labels, remove_images
from nearsight.index.on_demand import is_prepared, open_view
from nearsight.index.rescan import IndexReport
from nearsight.index.sources import locate
from nearsight.index_store import collections, images, runs
from nearsight.index_store.collections import CollectionStore
from nearsight.layout import Layout, lay_out
from nearsight.loading.defaults import load_defaults, save_defaults
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.naming import checked_category, checked_name
from nearsight.progress import Reporter, quiet, reporter
from nearsight.search import answers
from nearsight.search.filters import filters_for, passing
from nearsight.search.queries import Query
from nearsight.search.queries.lookup import PictureQuery, picture_source
from nearsight.search.request import Request, listed, with_box
from nearsight.search.results import Result
from nearsight.workers import LOCAL, workers

Location = str | os.PathLike[str]


@dataclass(frozen=True)
class Summary:
    """An `outdated` collection comes from another pipeline, and must be indexed again."""

    name: str
    images: int
    note: str
    outdated: bool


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


def _sheet(file: Location | bytes) -> Sheet:
    return read_sheet(file if isinstance(file, bytes) else Path(os.path.expanduser(file)))  # noqa: PTH111


@dataclass(frozen=True)
class Collection:
    """A named set of images. It holds nothing open, so threads and processes can share it.

    Long calls take `progress`, a function that is given `(stage, done, total)`. If it raises, the
    work stops and keeps what it has finished.

    Example:
        >>> photos = ns.Collection.open("photos", create=True)
        >>> photos.index("pictures")
        >>> photos.search("cat.jpg", top=5).hits
    """

    _store: CollectionStore

    def __post_init__(self) -> None:
        if not isinstance(self._store, CollectionStore):
            raise NearsightError("Use Collection.open(name), or Collection.create(name).")

    # Making, finding and removing

    @classmethod
    def create(cls, name: str, note: str = "") -> "Collection":
        return cls(collections.create(home(), checked_name(name), PIPELINE, note))

    @classmethod
    def open(cls, name: str, create: bool = False) -> "Collection":
        if store := collections.find(home(), checked_name(name)):
            return cls(store)
        if create:  # Another process may be doing the same.
            return cls(collections.create(home(), checked_name(name), PIPELINE, exist_ok=True))
        known = ", ".join(f'"{summary.name}"' for summary in list_collections()[:10])
        advice = f"there is {known}" if known else "make one with `nearsight index`"
        raise NearsightError(f'There is no collection named "{name}"; {advice}.')

    @property
    def name(self) -> str:
        """What it is called now."""
        return self._store.header().name

    @property
    def revision(self) -> int:
        """A number that changes whenever the images or their categories do."""
        return self._store.header().revision

    def rename(self, name: str) -> None:
        self._store.update(name=checked_name(name))

    def delete(self, if_empty: bool = False) -> None:
        """Remove the collection with its uploads. Source folders are never touched."""
        self._store.delete(if_empty)

    # Adding, removing and labelling images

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

    # Looking at what is in it

    def __len__(self) -> int:
        return len(Snapshot.of(self._store))

    def __iter__(self) -> Iterator[Image]:
        return iter(self.images())

    def categories(self) -> dict[str, int]:
        """The number of images in each category. Those with none are under ""."""
        names, codes = Snapshot.of(self._store).categories
        return dict(sorted(zip(names, np.bincount(codes).tolist(), strict=True)))

    def images(
        self, category: str | None = None, start: int = 0, stop: int | None = None, named: str = ""
    ) -> list[Image]:
        """The images, in order of path.

        Args:
            category: Only those of this category. "" means those with none.
            start: Where to start among them, from 0.
            stop: Where to stop, as in a slice.
            named: Only those with this text in their path, in either letter case.

        Example:
            >>> photos.images("cats", stop=10)
        """
        snapshot = Snapshot.of(self._store)
        return snapshot.images(passing(snapshot, filters_for(category, named))[start:stop])

    def count(self, category: str | None = None, named: str = "") -> int:
        """The number of images.

        Args:
            category: Only those of this category. "" means those with none.
            named: Only those with this text in their path, in either letter case.

        Example:
            >>> photos.count("cats")
        """
        return len(passing(Snapshot.of(self._store), filters_for(category, named)))

    def images_at(self, paths: Iterable[str]) -> list[Image]:
        """Those of these images that are in the collection, in order of path."""
        snapshot, wanted = Snapshot.of(self._store), set(paths)
        return snapshot.images(at for at, it in enumerate(snapshot.column("path")) if it in wanted)

    def image(self, path: str) -> Image:
        snapshot = Snapshot.of(self._store)
        return snapshot.images([snapshot.position(path)])[0]

    def thumbnail(self, image: Image) -> bytes:
        """A JPEG of at most 384 pixels a side."""
        return image.thumbnail(self._store)

    def picture(self, query: PictureQuery) -> Picture:
        """A query's upright pixels, as every measure sees them.

        Args:
            query: A picture, or an image from the collection or its path there.

        Example:
            >>> photos.picture("cats/0.png").rgb.shape
        """
        return read_picture(picture_source(Snapshot.of(self._store), query))

    def sources(self) -> list[str]:
        with self._store.session() as session:
            return [source.location for source in images.sources(session)]

    def skipped(self) -> list[Skipped]:
        """What the last indexing left out, and why."""
        with self._store.session() as session:
            return [Skipped(*row) for row in images.skipped(session)]

    def labels_csv(self) -> bytes:
        snapshot = Snapshot.of(self._store)
        rows = zip(snapshot.column("path"), snapshot.column("category"), strict=True)
        return to_csv(["path", "category"], rows)

    # Searching

    def search(
        self,
        query: Query | Iterable[Query],
        *,
        top: int = 20,
        unlike: Query | Iterable[Query] = (),
        category: str | None = None,
        box: Sequence[float] | None = None,
        progress: Reporter = quiet,
        **options: Unpack[Options],
    ) -> Result:
        """Find the images that are nearest to one or more examples.

        Args:
            query: A picture, a signature, a `Box`, an image from the collection or its path
                there, or a list of those.
            top: The number of hits.
            unlike: Examples of what is not wanted.
            category: Search this category alone.
            box: Find this part of the first example: X, Y, width and height in its pixels.
            progress: Is told how far any long work has got.
            **options: How to compare, as in `Settings`. The collection's defaults do the rest.
                `measure` is a name such as "tnm" or "emd", and `probes` what is looked at.
                `epsilon` is how far apart two parts may be and still count as alike, and
                `size_weight` how much their sizes count. `tile` and `rounding` set the side and
                the grid of tiles, and `colours` the number of dominant colours. `exact` allows
                no shortlist or estimate, and `shortlist` measures only so many images.
                `diffuse=True`, or the names in `rerank`, re-order the results.

        Example:
            >>> photos.search(["cat.jpg", "dog.jpg"], unlike="car.jpg", measure="emd", top=5)
        """
        like, asked = with_box(listed(query), box), Settings.of(**options)
        request = Request(like, listed(unlike), asked, filters_for(category), top)
        return self.answer(request, progress)

    def answer(self, request: Request, progress: Reporter = quiet) -> Result:
        """Carry out a search that is given as one object.

        Args:
            request: The examples, settings and filters.
            progress: Is told how far any long work has got.

        Example:
            >>> photos.answer(ns.Request(["cat.jpg"], top=5))
        """
        return answers.answer(self._store, request, reporter(progress))

    def explain(
        self,
        query: Query,
        other: PictureQuery,
        *,
        box: Sequence[float] | None = None,
        **options: Unpack[Options],
    ) -> Explanation:
        """Say what a search's distance between two images is made of.

        Args:
            query: The example that was searched with.
            other: A hit, or any other picture.
            box: The part of `query` that was searched with: X, Y, width and height.
            **options: The search's settings, as for `search`.

        Example:
            >>> photos.explain("cat.jpg", photos.search("cat.jpg").hits[0]).account()
        """
        [first] = with_box([query], box)
        return answers.explain_hit(self._store, first, other, Settings.of(**options))

    def duplicates(self, progress: Reporter = quiet) -> list[list[Image]]:
        """Groups of copies of one picture, largest first. Each starts with the one to keep.

        Args:
            progress: Is told how far the work has got.

        Example:
            >>> for keep, *copies in photos.duplicates():
            ...     print(keep.path, len(copies))
        """
        return find_duplicates(self._store, reporter(progress))

    def layout(self, probes: str | None = None, progress: Reporter = quiet) -> Layout:
        """A 2D map on which similar images lie close together.

        Args:
            probes: What is looked at. By default the collection's probe set.
            progress: Is told how far the work has got.

        Example:
            >>> photos.layout().points.shape
        """
        return lay_out(self._store, probes, reporter(progress))

    # Tuning

    @property
    def defaults(self) -> ResolvedSettings:
        """What a search uses where it is told nothing else."""
        return load_defaults(self._store)

    def set_defaults(self, settings: Settings | None = None, **options: Any) -> None:
        """Choose what later searches use. `exact` and `shortlist` are never kept.

        Args:
            settings: The new defaults. What they leave open goes back to Nearsight's own.
            **options: Fields of `Settings`, instead or as well.

        Example:
            >>> photos.set_defaults(measure="soft-tnm", diffuse=True)
        """
        chosen = Settings.of(settings=settings, **options).resolved()
        save_defaults(self._store, answers.resolve(self._store, chosen))

    def resolve(
        self, query: Query | Iterable[Query] = (), **options: Unpack[Options]
    ) -> ResolvedSettings:
        """The settings that a search would use.

        Args:
            query: The search's examples. Boxes and signatures have a say in its settings.
            **options: What is asked for, as in `search`.

        Example:
            >>> photos.resolve(probes="paper").epsilon
        """
        return answers.resolve(self._store, Settings.of(**options), listed(query))

    def is_prepared(self, **options: Unpack[Options]) -> bool:
        """Whether a search can start without describing images first.

        Args:
            **options: The search's settings, as for `search`.

        Example:
            >>> photos.is_prepared(measure="pmhd")
        """
        return is_prepared(self._store, self.resolve(**options))

    def prepare(self, progress: Reporter = quiet, **options: Unpack[Options]) -> None:
        """Compute now what the first search with some settings would.

        Args:
            progress: Is told how far the work has got.
            **options: The search's settings, as for `search`.

        Example:
            >>> photos.prepare(measure="pmhd")
        """
        open_view(self._store, self.resolve(**options), reporter(progress))

    def shortlist_recall(
        self,
        queries: int = 20,
        top: int = 20,
        progress: Reporter = quiet,
        **options: Unpack[Options],
    ) -> float:
        """The share of the exact first hits that a shortlist finds.

        Args:
            queries: How many of the collection's own images to search with.
            top: How many hits of each to check.
            progress: Is told how far the work has got.
            **options: The searches' settings, as for `search`.

        Example:
            >>> photos.shortlist_recall(shortlist=100)
        """
        asked = Settings.of(**options)
        return answers.shortlist_recall(self._store, asked, queries, top, reporter(progress))

    # Evaluating

    def evaluate(
        self,
        /,
        settings: Settings | Iterable[Settings] | None = None,
        *,
        queries: int | None = None,
        boxes: Mapping[str, Sequence[float]] | None = None,
        scheduler: str | None = None,
        progress: Reporter = quiet,
        on_start: Callable[[Run], object] | None = None,
        **choices: Any,
    ) -> Evaluation:
        """Score settings by how well they retrieve each image's own category.

        An unfinished run of the same plan goes on where it stopped.

        Args:
            settings: Those to score. The collection's defaults fill in what they leave open.
            queries: Use only so many, drawn evenly from the categories.
            boxes: Search with these parts of images: X, Y, width and height, by path.
            scheduler: The address of a Dask scheduler to compute on.
            progress: Is told how far the work has got.
            on_start: Is given the run as soon as it is stored.
            **choices: Fields of `Settings`, or `diffuse`, each with one value or a list. Every
                combination is scored, over each of the `settings`.

        Example:
            >>> photos.evaluate(measure=["tnm", "emd"], diffuse=[False, True]).verdict
        """
        asked, parts = combine(settings, choices), evaluating.checked_boxes(boxes)
        with workers(scheduler) as pool:
            return evaluating.evaluate(
                self._store, asked, queries, parts, pool, reporter(progress), on_start
            )

    def resume_run(
        self, run: Run | str, scheduler: str | None = None, progress: Reporter = quiet
    ) -> Evaluation:
        """Finish an evaluation that was stopped. It is refused if the collection has changed.

        Args:
            run: One of `runs`, or its id.
            scheduler: The address of a Dask scheduler to compute on.
            progress: Is told how far the work has got.

        Example:
            >>> photos.resume_run(photos.runs()[0])
        """
        with workers(scheduler) as pool:
            return evaluating.resume(self._store, run, pool, reporter(progress))

    def combinations(self, **choices: Any) -> tuple[ResolvedSettings, ...]:
        """The distinct settings that `evaluate` would score.

        Args:
            **choices: Fields of `Settings`, each with one value or a list.

        Example:
            >>> len(photos.combinations(measure=["tnm", "emd"], epsilon=[0.4, 0.6]))
            3
        """
        return evaluating.distinct_settings(self._store, combine(None, choices))

    def estimate_seconds(
        self, settings: Settings | Iterable[Settings], queries: int | None = None
    ) -> float:
        """About how long `evaluate` would take here. It prepares the settings first.

        Args:
            settings: Those that would be scored.
            queries: How many would be used, if not all.

        Example:
            >>> photos.estimate_seconds(photos.combinations(measure=["tnm", "emd"]))
        """
        return evaluating.estimate_seconds(self._store, combine(settings, {}), queries)

    def runs(self) -> list[Run]:
        """The stored evaluations, newest first."""
        return stored_runs(self._store)

    def evaluation(self, run: Run | str) -> Evaluation:
        """Load a stored evaluation.

        Args:
            run: One of `runs`, or its id.

        Example:
            >>> photos.evaluation(photos.runs()[0]).leaderboard
        """
        return load_evaluation(self._store, run)

    def delete_run(self, run: str) -> None:
        with self._store.session(write=True) as session:
            runs.delete(session, run)
