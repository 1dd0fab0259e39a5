"""`Collection`: everything that can be asked of a named set of images.

Each method hands over to its use case, which does the work.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from nearsight import models
from nearsight.duplicates.groups import find_duplicates
from nearsight.duplicates.pairs import Related
from nearsight.engine.pipeline import PIPELINE, reading
from nearsight.engine.probes import probe_set
from nearsight.engine.settings import Options, ResolvedSettings, Settings
from nearsight.errors import NearsightError
from nearsight.evaluate import run as evaluating
from nearsight.evaluate.plan import Selection, combine
from nearsight.evaluate.report import Evaluation, Run
from nearsight.evaluate.stored import load_evaluation, stored_runs
from nearsight.explanation.base import Explanation
from nearsight.export.folders import ExportReport, export_folder
from nearsight.fields import browsing, editing, listing
from nearsight.fields.browsing import Field
from nearsight.files.folders import Skipped
from nearsight.files.pictures import Picture, read_picture
from nearsight.files.values.names import Scalar
from nearsight.home import home
from nearsight.index import labelling, removal, restoring
from nearsight.index.choices import ImageName, ImageNames, as_image, choose, path_of, present
from nearsight.index.given import Uploads, named_files
from nearsight.index.indexer import Indexer, checked_extras
from nearsight.index.labelling import ImportedLabels, LabelsSource
from nearsight.index.on_demand import is_prepared, open_view
from nearsight.index.report import IndexReport
from nearsight.index.sources import Location, excluded_patterns, locate, locate_all, relocate
from nearsight.index.unfinished import Extras, is_unfinished
from nearsight.index_store import collections, images, problems
from nearsight.index_store.collections import CollectionStore
from nearsight.index_store.trash import TrashItem
from nearsight.layout import Layout, lay_out
from nearsight.loading.defaults import load_defaults, save_defaults
from nearsight.loading.metadata import can_read_more, read_lacking
from nearsight.loading.snapshot import Image, Snapshot
from nearsight.loading.tables import latest_tables
from nearsight.naming import checked_category, checked_name, checked_note
from nearsight.progress import Reporter, quiet, reporter
from nearsight.search import answers, ways
from nearsight.search.filters import Tests, filters_for, passing
from nearsight.search.queries import Query
from nearsight.search.queries.lookup import PictureQuery, picture_source
from nearsight.search.request import Request, as_words, listed, with_box
from nearsight.search.results import Result
from nearsight.workers import LOCAL, workers


@dataclass(frozen=True)
class Summary:
    """A line in the list of collections.

    Attributes:
        name: What it is called now.
        images: How many it has.
        note: What it was given when it was made.
        outdated: Whether some images were described by another version. `index` renews them.
        unfinished: Whether indexing is running, or was cut off. `index` then finishes it.
        id: Stays the same when it is renamed, and is never another collection's.

    Example:
        >>> [it.name for it in ns.list_collections() if not it.unfinished]
    """

    name: str
    images: int
    note: str
    outdated: bool
    unfinished: bool
    id: str


def list_collections() -> list[Summary]:
    """The collections, in order of name.

    Example:
        >>> [(it.name, it.images) for it in ns.list_collections()]
    """
    return [
        Summary(
            header.name,
            count,
            header.note,
            header.pipeline != PIPELINE,
            is_unfinished(CollectionStore(home(), header.id)),
            header.id,
        )
        for header, count in collections.listing(home())
    ]


def name_for(source: Location) -> str:
    """The collection that holds this source or else a free name, like the source's own.

    Args:
        source: A folder, a picture or an archive.

    Example:
        >>> ns.Collection.open(ns.name_for("pictures"), create=True)
    """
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
        """Make an empty collection.

        Args:
            name: One line that no other collection has.
            note: Shown beside it in lists.

        Example:
            >>> ns.Collection.create("holiday", note="Summer in Crete")
        """
        return cls(collections.create(home(), checked_name(name), PIPELINE, checked_note(note)))

    @classmethod
    def with_id(cls, id: str) -> "Collection":
        """Find a collection whatever it is called now, and never another of its old name.

        Args:
            id: Its `id`, or its `Summary`'s.

        Example:
            >>> ns.Collection.with_id(photos.id).name
            'photos'
        """
        store = CollectionStore(home(), id)
        store.header()  # Refuses one that is not there.
        return cls(store)

    @classmethod
    def open(cls, name: str, create: bool = False) -> "Collection":
        """Find a collection by its name.

        Args:
            name: What it is called.
            create: Make it if there is none.

        Example:
            >>> ns.Collection.open("holiday", create=True)
        """
        if store := collections.find(home(), checked_name(name)):
            return cls(store)
        if create:  # Another process may be doing the same.
            return cls(collections.create(home(), checked_name(name), PIPELINE, exist_ok=True))
        known = ", ".join(f'"{summary.name}"' for summary in list_collections()[:10])
        advice = f"there is {known}" if known else "make one with `nearsight index`"
        raise NearsightError(f'There is no collection named "{name}"; {advice}.')

    @property
    def id(self) -> str:
        """Stays the same when it is renamed, and is never another collection's."""
        return self._store.id

    @property
    def unfinished(self) -> bool:
        """Whether indexing is running, or was cut off. A plain `index()` then finishes it."""
        return is_unfinished(self._store)

    @property
    def name(self) -> str:
        """What it is called now."""
        return self._store.header().name

    @property
    def revision(self) -> int:
        """A number that changes whenever the images or their fields do."""
        return self._store.header().revision

    def rename(self, name: str) -> None:
        """Give it another name. Every handle to it goes on working.

        Args:
            name: One line that no other collection has.

        Example:
            >>> photos.rename("pets")
        """
        self._store.update(name=checked_name(name))

    def delete(self, if_empty: bool = False) -> TrashItem | None:
        """Move it to the trash, with its uploads. Source folders are never touched.

        Args:
            if_empty: Only if it has no images. If it holds nothing else either, it just goes.

        Example:
            >>> ns.restore_from_trash(photos.delete())
        """
        return removal.delete_collection(self._store, if_empty)

    # Adding, removing and labelling images. What loses anything returns its item in the trash,
    # or None if it changed nothing.

    def index(
        self,
        *sources: Location | Iterable[Location],
        labels: LabelsSource | None = None,
        probes: str | None = None,
        exclude: str | Iterable[str] | None = None,
        keypoints: bool = True,
        scheduler: str | None = None,
        within: Sequence[Path] | None = None,
        progress: Reporter = quiet,
    ) -> IndexReport:
        """Add folders, files or archives. Only new and changed files are computed.

        Args:
            *sources: Their paths, or lists of them. With none, look through all sources again,
                and finish whatever was cut off.
            labels: A table of paths with their categories or other fields, or its bytes.
            probes: Also compute this probe set now.
            exclude: Patterns of files and folders to leave out, such as "*.png" or "drafts/".
                They join those that the collection remembers; "" clears those.
            keypoints: If false, leave them to the dashboard, or to a search by "object".
            scheduler: The address of a Dask scheduler to compute on.
            within: Index nothing outside these folders.
            progress: Is told how far the work has got.

        Example:
            >>> photos.index("pictures", "cat.jpg").added
        """
        named, given = locate_all(sources, within), checked_extras(probes, labels, exclude)
        if probes and not scheduler:
            models.require(probe_set(probes).scales, reporter(progress))
        with self._store.sole_writer(), workers(scheduler) as pool:
            indexer = Indexer(self._store, pool, reporter(progress), within, keypoints)
            return indexer.add(named, given) if sources else indexer.rescan(given)

    def upload(
        self,
        files: Uploads,
        progress: Reporter = quiet,
        *,
        labels: LabelsSource | None = None,
        probes: str | None = None,
    ) -> IndexReport:
        """Keep copies of pictures, archives and labels files in the store, and index them.

        Args:
            files: One or more paths, open files, bytes, PIL images or arrays. To name them, give
                (name, content) pairs or a dict. A name may have folders, which are its category.
            progress: Is told how far the work has got.
            labels: A table of paths with their categories or other fields, or its bytes.
            probes: Also compute this probe set now.

        Example:
            >>> photos.upload({"cars/red.jpg": "car.jpg"}).added
            1
        """
        indexer, given = (
            Indexer(self._store, LOCAL, reporter(progress)),
            checked_extras(probes, labels),
        )
        with self._store.sole_writer():
            return indexer.upload(named_files(files), given)

    def relocate_source(
        self,
        source: Location,
        to: Location,
        within: Sequence[Path] | None = None,
        progress: Reporter = quiet,
    ) -> IndexReport:
        """Point a source to its new place, and look through that. Labels follow content.

        Args:
            source: One of `sources`.
            to: Where it is now. That must have at least one of its pictures.
            within: Index nothing outside these folders.
            progress: Is told how far the work has got.

        Example:
            >>> import shutil
            >>> [old] = photos.sources()
            >>> photos.relocate_source(old, shutil.copytree(old, "new disk")).added
            0
        """
        location, indexer = (
            locate(to, within),
            Indexer(self._store, LOCAL, reporter(progress), within),
        )
        with self._store.sole_writer():
            relocate(self._store, source, location, within)
            return indexer.add([location], Extras())

    def drop_source(self, source: Location) -> TrashItem:
        """Move a source's images to the trash, and stop looking through it. Its files stay.

        Args:
            source: One of `sources`.

        Example:
            >>> photos.drop_source(photos.sources()[0]).summary
        """
        return removal.drop_source(self._store, source)

    def remove_images(self, paths: ImageNames) -> TrashItem | None:
        """Move images to the trash. Files in a folder stay there, and rescans pass over them.

        Args:
            paths: One or more paths, images or hits. If an image's path has other content by now,
                nothing is removed.

        Example:
            >>> photos.remove_images(photos.images("dogs")).summary
            'Removed 3 pictures.'
        """
        return removal.remove_images(self._store, paths)

    def remove_copies(self, groups: Iterable[ImageNames]) -> TrashItem | None:
        """Remove all but the first image of each group, unless any first one is gone or changed.

        One that has no label takes a removed one's. With no folder either, it takes that category.

        Args:
            groups: Lists of images or paths, as from `duplicates`.

        Example:
            >>> photos.remove_copies(photos.duplicates())
        """
        return removal.remove_copies(self._store, groups)

    def last_copies(self, images: ImageNames) -> list[Image]:
        """Those images of which only the trash would have a file, if all these were removed.

        Args:
            images: One or more paths, images or hits.

        Example:
            >>> photos.last_copies(photos.images())
            []
        """
        return removal.last_copies(self._store, images)

    def count_removed(self) -> int:
        """How many removed pictures are still in their folders, for `restore_images` to let back.

        Example:
            >>> photos.count_removed()
            0
        """
        with self._store.session() as session:
            return images.count_removed(session)

    def removed(self) -> list[Image]:
        """The removed pictures that can be brought back, the last to be removed first.

        Example:
            >>> photos.remove_images("cats/0.png")
            >>> [it.path for it in photos.removed()]
            ['cats/0.png']
        """
        return restoring.removed_images(self._store)

    def restore_images(self, paths: ImageNames | None = None) -> None:
        """Let the next rescan bring back the removed images that are still in their folders.

        Args:
            paths: Instead, bring back these of the `removed` ones, at once.

        Example:
            >>> photos.restore_images()
            >>> photos.index()
        """
        if paths is None:
            removal.restore_images(self._store)
        else:
            restoring.restore_removed(self._store, paths)

    def set_category(self, paths: ImageNames, category: str | None) -> TrashItem | None:
        """Label images. The labels that they had go to the trash.

        Args:
            paths: One or more paths, images or hits. If an image's path has other content by now,
                nothing is labelled.
            category: "" means no category, and `None` goes back to their folder's.

        Example:
            >>> photos.set_category(["cats/0.png", "cats/1.png"], "lions")
        """
        chosen = choose(Snapshot.of(self._store), paths)
        return labelling.set_category(self._store, chosen, checked_category(category))

    def import_labels(self, file: LabelsSource) -> ImportedLabels:
        """Give images categories and fields from a table. What they had goes to the trash.

        Args:
            file: A CSV or Excel file with a column path and others, or its bytes.

        Example:
            >>> photos.import_labels(photos.labels_csv()).problems
            []
        """
        return labelling.import_labels(self._store, file)

    # Looking at what is in it

    def __len__(self) -> int:
        return len(Snapshot.of(self._store))

    def __iter__(self) -> Iterator[Image]:
        return iter(self.images())

    def __contains__(self, image: ImageName) -> bool:
        return bool(self.images_at([image]))

    def categories(self) -> dict[str, int]:
        """The number of images in each category. Those with none are under "".

        Example:
            >>> photos.categories()
            {'cats': 3, 'dogs': 3}
        """
        names, codes = Snapshot.of(self._store).categories
        return dict(sorted(zip(names, np.bincount(codes).tolist(), strict=True)))

    def images(
        self,
        category: str | None = None,
        start: int = 0,
        stop: int | None = None,
        named: str = "",
        *,
        where: Tests = (),
        text: str = "",
        sort: str | None = None,
    ) -> list[Image]:
        """The images, in order of path.

        Args:
            category: Only those of this category. "" means those with none.
            start: Where to start among them, from 0.
            stop: Where to stop, as in a slice.
            named: Only those with this text in their path, in either letter case.
            where: Only those that pass a test such as "taken>=2019", or all of several.
            text: Only those with each of these words in their path or in any field.
            sort: Order them by this field instead, or with "-" before it, downwards.

        Example:
            >>> photos.images("cats", stop=10, where="width>=64", sort="-taken")
        """
        if not all(it is None or isinstance(it, Integral) for it in (start, stop)):
            raise NearsightError("start and stop must be whole numbers.")
        snapshot = Snapshot.of(self._store)
        passed = passing(snapshot, filters_for(category, named, where, text))
        return snapshot.images(browsing.in_order(snapshot, passed, sort)[start:stop])

    def count(
        self, category: str | None = None, named: str = "", *, where: Tests = (), text: str = ""
    ) -> int:
        """The number of images.

        Args:
            category: Only those of this category. "" means those with none.
            named: Only those with this text in their path, in either letter case.
            where: Only those that pass a test such as "taken>=2019", or all of several.
            text: Only those with each of these words in their path or in any field.

        Example:
            >>> photos.count("cats")
        """
        return len(passing(Snapshot.of(self._store), filters_for(category, named, where, text)))

    def images_at(self, paths: ImageNames) -> list[Image]:
        """Those of these images that are in the collection, in order of path.

        Args:
            paths: One or more paths, images or hits. An image whose path has other content by now
                is not in it.

        Example:
            >>> len(photos.images_at(["cats/0.png", "lost.png"]))
            1
        """
        return present(Snapshot.of(self._store), paths)

    def image(self, path: ImageName) -> Image:
        """The image that has a path now.

        Args:
            path: Its path in the collection, or an image or a hit that has that.

        Example:
            >>> photos.image("cats/0.png").file
        """
        return Snapshot.of(self._store).image(path_of(path))

    def thumbnail(self, image: ImageName) -> bytes:
        """A JPEG of at most 384 pixels a side. It is stored, so the original may be away.

        Args:
            image: An image, its path or a hit.

        Example:
            >>> len(photos.thumbnail("cats/0.png"))
        """
        found = as_image(image)
        return (found if isinstance(found, Image) else self.image(found)).thumbnail(self._store)

    def picture(self, query: PictureQuery) -> Picture:
        """A query's upright pixels, as every measure sees them.

        Args:
            query: A picture, or an image from the collection or its path there.

        Example:
            >>> photos.picture("cats/0.png").rgb.shape
        """
        return read_picture(picture_source(Snapshot.of(self._store), query))

    def sources(self) -> list[str]:
        """The absolute paths of the folders and files that rescans look through.

        Example:
            >>> photos.sources()
        """
        with self._store.session() as session:
            return [source.location for source in images.sources(session)]

    @property
    def exclusions(self) -> list[str]:
        """The patterns that were given to `index` as `exclude`, and that rescans leave out."""
        return excluded_patterns(self._store)

    def skipped(self) -> list[Skipped]:
        """The files that indexing has left out, and why. Each is listed until it is tried again.

        Example:
            >>> [(it.path, it.reason) for it in photos.skipped()]
        """
        with self._store.session() as session:
            return [Skipped(*row) for row in problems.skipped(session)]

    def label_problems(self) -> list[Skipped]:
        """The rows of labels files that were not used. Each is listed until its file comes again.

        Example:
            >>> [(it.path, it.reason) for it in photos.label_problems()]
        """
        with self._store.session() as session:
            return [Skipped(*row) for row in problems.of_labels(session)]

    def clear_problems(self) -> None:
        """Empty the lists of `skipped` and `label_problems`.

        Example:
            >>> photos.clear_problems()
        """
        with self._store.session(write=True) as session:
            problems.clear(session)

    # Fields and sets

    def fields(self) -> list[Field]:
        """The fields that any image has, each with its kind and range.

        Example:
            >>> [it.name for it in photos.fields()]
            ['path', 'folder', 'category', 'width', 'height']
        """
        return browsing.summaries(Snapshot.of(self._store))

    def field_values(self, name: str, limit: int | None = None) -> dict[Scalar, int]:
        """How many images have each value of a field, commonest first.

        Args:
            name: The field. Keywords and sets count one by one, and a folder takes in those within.
            limit: Give only so many values.

        Example:
            >>> photos.field_values("folder")
            {'cats': 3, 'dogs': 3}
        """
        return browsing.value_counts(Snapshot.of(self._store), name, limit)

    def fields_are_read(self) -> bool:
        """False while originals within reach have dates and titles that are not stored yet.

        Example:
            >>> photos.fields_are_read()
            True
        """
        return not can_read_more(self._store)

    def read_fields(self, progress: Reporter = quiet) -> None:
        """Read those now. Otherwise the first filter that needs them does, or the next `index`.

        Args:
            progress: Is told how far the work has got.

        Example:
            >>> photos.read_fields()
        """
        read_lacking(self._store, reporter(progress))

    def set_field(self, images: ImageNames, name: str, value: object) -> TrashItem | None:
        """Give images a value, as a labels file would. Their files are not changed.

        Args:
            images: One or more paths, images or hits.
            name: The field, which may be new.
            value: Text, a number or a date. `None` goes back to what their files say, if anything.

        Example:
            >>> photos.set_field("cats/0.png", "taken", "3 May 2019").summary
            'Changed "taken" for 1 picture.'
        """
        return editing.set_field(self._store, images, name, value)

    def delete_field(self, name: str) -> TrashItem | None:
        """Take away all the values of a field that labels files or `set_field` gave.

        Args:
            name: The field.

        Example:
            >>> photos.delete_field("artist")
        """
        return editing.delete_field(self._store, name)

    def sets(self) -> dict[str, int]:
        """The number of images in each named set. The test "set=NAME" finds them.

        Example:
            >>> photos.sets()
            {}
        """
        return browsing.set_sizes(Snapshot.of(self._store))

    def add_to_set(self, images: ImageNames, name: str) -> TrashItem | None:
        """Put images into a named set. An image can be in several.

        Args:
            images: One or more paths, images or hits.
            name: The set, which may be new.

        Example:
            >>> photos.add_to_set(photos.search("cat.jpg", top=2).hits, "Poster").summary
            'Added 2 pictures to the set "Poster".'
        """
        return editing.add_to_set(self._store, images, name)

    def remove_from_set(self, images: ImageNames, name: str) -> TrashItem | None:
        """Take images out of a set. They stay in the collection, and a set ends with its last.

        Args:
            images: One or more paths, images or hits.
            name: The set.

        Example:
            >>> photos.remove_from_set("cats/0.png", "Poster")
        """
        return editing.remove_from_set(self._store, images, name)

    def rename_set(self, name: str, to: str) -> TrashItem | None:
        """Give a set another name. If a set has that name, the two become one.

        Args:
            name: The set.
            to: Its new name.

        Example:
            >>> photos.rename_set("Poster", "Leaflet")
        """
        return editing.rename_set(self._store, name, to)

    def delete_set(self, name: str) -> TrashItem | None:
        """Delete a set. Its images stay in the collection.

        Args:
            name: The set.

        Example:
            >>> photos.delete_set("Poster")
        """
        return editing.delete_set(self._store, name)

    def labels_csv(self, where: Tests = (), gps: bool = False) -> bytes:
        """A labels file with each image's path, category, sets and the fields that it was given.

        Args:
            where: Only the images that pass this test, or all of these.
            gps: Include columns of GPS positions.

        Example:
            >>> photos.labels_csv(where="folder=cats")
        """
        snapshot = Snapshot.of(self._store)
        return listing.labels_csv(snapshot, passing(snapshot, filters_for(where=where)), gps)

    def export(
        self,
        folder: Location,
        where: Tests = (),
        *,
        link: bool = False,
        gps: bool = False,
        progress: Reporter = quiet,
    ) -> ExportReport:
        """Write the pictures into folders by split and category, with their fields in labels.csv.

        Args:
            folder: A new or empty folder. Nothing is ever overwritten.
            where: Only the images that pass this test, or all of these.
            link: Make symbolic links. Uploads, and files that must lose a position, are copied.
            gps: Keep GPS positions, in the table and in the files.
            progress: Is told how far the work has got.

        Example:
            >>> photos.export("only cats", where="category=cats").exported
            3
        """
        filters = filters_for(where=where)
        return export_folder(self._store, folder, filters, link, gps, reporter(progress))

    # Searching

    def search(
        self,
        query: Query | Iterable[Query] = (),
        *,
        words: str | Sequence[str] | None = None,
        top: int = 20,
        unlike: Query | Iterable[Query] = (),
        unlike_words: str | Sequence[str] | None = None,
        category: str | None = None,
        where: Tests = (),
        box: Sequence[float] | None = None,
        progress: Reporter = quiet,
        **options: Unpack[Options],
    ) -> Result:
        """Find the images that are nearest to one or more examples, or to words.

        Args:
            query: A picture, a signature, a `Box`, an image from the collection or its path
                there, or a list of those.
            words: A name or a description of what is wanted, alone or beside the examples. This
                needs the subject probes, whose models are downloaded if they are not here.
            top: The number of hits.
            unlike: Examples of what is not wanted.
            unlike_words: A name or a description of what is not wanted.
            category: Search this category alone.
            where: Search only the images that pass a test such as "taken>=2019", or all of several.
            box: Find this part of the first example: X, Y, width and height in its pixels.
            progress: Is told how far any long work has got.
            **options: How to compare, as in `Settings`. With none, the search is by "auto",
                unless the collection has defaults. `by` is "look", "subject", "object" or "auto".
                `measure` is a name such as "tnm" or "emd", and `probes` what is looked at.
                `epsilon` is how far apart two parts may be and still count as alike, and
                `size_weight` how much their sizes count. `tile` and `rounding` set the side and
                the grid of tiles, and `colours` the number of dominant colours. `exact` allows
                no shortlist or estimate, and `shortlist` measures only so many images.
                `diffuse=True`, or the names in `rerank`, re-order the results.

        Example:
            >>> photos.search(["cat.jpg", "dog.jpg"], unlike="car.jpg", measure="emd", top=5)
        """
        like, asked = with_box([*listed(query), *as_words(words)], box), Settings.of(**options)
        unwanted = [*listed(unlike), *as_words(unlike_words)]
        request = Request(like, unwanted, asked, filters_for(category, where=where), top)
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
        query: Query | Sequence[Query],
        other: PictureQuery,
        *,
        box: Sequence[float] | None = None,
        example: int | None = None,
        **options: Unpack[Options],
    ) -> Explanation:
        """Say what a search's distance between two images is made of.

        Args:
            query: The example that was searched with, or a list of them.
            other: A hit, or any other picture.
            box: The part of the first example that was searched with: X, Y, width and height.
            example: Which of several to explain, from 0. By default the nearest, whose distance
                the hit has.
            **options: The search's settings, as for `search`.

        Example:
            >>> photos.explain("cat.jpg", photos.search("cat.jpg").hits[0]).account()
        """
        like = with_box(listed(query), box)
        return answers.explain_hit(self._store, like, other, Settings.of(**options), example)

    def duplicates(self, progress: Reporter = quiet, *, where: Tests = ()) -> list[list[Image]]:
        """Groups of copies of one picture, largest first. Each starts with the one to keep.

        Args:
            progress: Is told how far the work has got.
            where: Look only among the images that pass this test, or all of these.

        Example:
            >>> for keep, *copies in photos.duplicates():
            ...     print(keep.path, len(copies))
        """
        return find_duplicates(self._store, filters_for(where=where), reporter(progress))

    def related(self, progress: Reporter = quiet, *, where: Tests = ()) -> list[Related]:
        """Pairs that are no true copies: edits of one picture, bursts, and documents on one form.

        Args:
            progress: Is told how far the work has got.
            where: Look only among the images that pass this test, or all of these.

        Example:
            >>> for pair in photos.related():
            ...     print(pair.paths, pair.relation)
        """
        from nearsight.duplicates.related import find_related  # OpenCV is slow to import.

        return find_related(self._store, filters_for(where=where), reporter(progress))

    def layout(
        self, probes: str | None = None, progress: Reporter = quiet, *, where: Tests = ()
    ) -> Layout:
        """A 2D map on which similar images lie close together.

        Args:
            probes: What is looked at. By default the collection's probe set.
            progress: Is told how far the work has got.
            where: Only the images that pass these tests. They keep their places on the whole map.

        Example:
            >>> photos.layout().points.shape
        """
        return lay_out(self._store, probes, reporter(progress), filters_for(where=where))

    # Tuning

    @property
    def defaults(self) -> ResolvedSettings:
        """What an evaluation uses where it is told nothing else, and a search by "look"."""
        return load_defaults(self._store)

    def set_defaults(self, settings: Settings | None = None, **options: Any) -> None:
        """Choose what later searches use. `exact` and `shortlist` are never kept.

        Args:
            settings: The new defaults. What they leave open goes back to Nearsight's own. With
                none, or with `by="auto"`, a search chooses for itself again.
            **options: Fields of `Settings`, instead or as well.

        Example:
            >>> photos.set_defaults(measure="soft-tnm", diffuse=True)
        """
        save_defaults(
            self._store, ways.as_default(self._store, Settings.of(settings=settings, **options))
        )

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
        return ways.for_search(self._store, Settings.of(**options), listed(query))

    def is_prepared(self, **options: Unpack[Options]) -> bool:
        """Whether a search can start without describing images first.

        Args:
            **options: The search's settings, as for `search`.

        Example:
            >>> photos.is_prepared(measure="pmhd")
        """
        return is_prepared(self._store, self.resolve(**options))

    def count_described(self, **options: Unpack[Options]) -> int:
        """How many images are described so far as some settings need.

        Args:
            **options: The search's settings, as for `search`.

        Example:
            >>> photos.count_described() == len(photos)
            True
        """
        recipe = reading(self.resolve(**options)).recipe
        return len(latest_tables(self._store, recipe)[1].described)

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
        where: Tests = (),
        query_where: Tests = (),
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
            where: Rank only the images that pass this test, or all of these.
            query_where: Take as queries the images that pass these, and not the ranked ones.
            scheduler: The address of a Dask scheduler to compute on.
            progress: Is told how far the work has got.
            on_start: Is given the run as soon as it is stored.
            **choices: Fields of `Settings`, or `diffuse`, each with one value or a list. Every
                combination is scored, over each of the `settings`.

        Example:
            >>> photos.evaluate(measure=["tnm", "emd"], diffuse=[False, True]).verdict
        """
        asked, selection = (
            combine(settings, choices),
            Selection.of(queries, boxes, where, query_where),
        )
        with workers(scheduler) as pool:
            return evaluating.evaluate(
                self._store, asked, selection, pool, reporter(progress), on_start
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
        self,
        settings: Settings | Iterable[Settings],
        queries: int | None = None,
        *,
        where: Tests = (),
        query_where: Tests = (),
    ) -> float:
        """About how long `evaluate` would take here. It prepares the settings first.

        Args:
            settings: Those that would be scored.
            queries: How many would be used, if not all.
            where: As for `evaluate`.
            query_where: Likewise.

        Example:
            >>> photos.estimate_seconds(photos.combinations(measure=["tnm", "emd"]))
        """
        selection = Selection.of(queries, None, where, query_where)
        return evaluating.estimate_seconds(self._store, combine(settings, {}), selection)

    def runs(self) -> list[Run]:
        """The stored evaluations, newest first.

        Example:
            >>> [run.id for run in photos.runs() if not run.finished]
        """
        return stored_runs(self._store)

    def evaluation(self, run: Run | str) -> Evaluation:
        """Load a stored evaluation.

        Args:
            run: One of `runs`, or its id.

        Example:
            >>> photos.evaluation(photos.runs()[0]).leaderboard
        """
        return load_evaluation(self._store, run)

    def delete_run(self, run: Run | Evaluation | str) -> TrashItem | None:
        """Move a stored evaluation to the trash.

        Args:
            run: One of `runs`, its id, or what `evaluate` returned.

        Example:
            >>> photos.delete_run(photos.runs()[0])
        """
        run = run.run if isinstance(run, Evaluation) else run
        return removal.delete_run(self._store, run.id if isinstance(run, Run) else run)
