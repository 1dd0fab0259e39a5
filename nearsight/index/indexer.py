"""Add images from folders, archives and uploads, and finish what earlier calls left undone."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from nearsight.engine.pipeline import Recipe, base_recipe, reading
from nearsight.engine.settings import Settings
from nearsight.errors import NearsightError, StoreError
from nearsight.files import names
from nearsight.files.archives import Delivery
from nearsight.files.folders import Skipped, scan
from nearsight.files.label_matching import Labels, check_names_any
from nearsight.files.label_rows import read_sheet
from nearsight.index import inheritance, labelling, offers, relocation, rereading, tables, uploads
from nearsight.index.on_demand import second_pass
from nearsight.index.report import IndexReport
from nearsight.index.rescan import Rescan
from nearsight.index.sources import Listing, Roots, excluded_patterns, list_all, list_named, locate
from nearsight.index.unfinished import CallKind, Extras, Job, unfinished_jobs
from nearsight.index.upkeep import prepare, tidy
from nearsight.index_store import exclusions, images, problems
from nearsight.index_store.collections import CollectionStore, disk_faults
from nearsight.index_store.images import UPLOADS, Source
from nearsight.loading.snapshot import Snapshot
from nearsight.progress import Reporter
from nearsight.workers import Workers

SourceSkip = tuple[int, Skipped]  # With the source whose rescan replaces it.
Deliveries = list[tuple[str, Delivery]]

_EVERY_RUN = -1  # In place of a source, for entries that each run looks into again.
_ORPHANED = "It was not used, since the folder that it came with is no longer a source."


def checked_extras(
    probes: str | None,
    labels: labelling.LabelsSource | None,
    exclude: str | Iterable[str] | None = None,
) -> Extras:
    """Refuse bad probes, bad patterns or a bad labels file before any work is done."""
    given = None if labels is None else labelling.labels_file(labels)[0]
    several = isinstance(exclude, Iterable) and not isinstance(exclude, str)
    patterns: tuple[Any, ...] = tuple(exclude or ()) if several or exclude is None else (exclude,)
    if not all(isinstance(it, str | PurePath) for it in patterns):
        raise NearsightError('What to exclude must be patterns, such as "*.png" or "drafts/".')
    exclude = tuple(names.printable(str(it).strip()) for it in patterns)
    return Extras(Settings(probes=probes).resolved().probes, given, exclude)


def _recipe_for(probes: str | None) -> Recipe:
    return reading(Settings(probes=probes).resolved()).recipe


@dataclass(frozen=True)
class Indexer:
    """Its user is the sole writer. With `within`, nothing outside those folders is indexed."""

    store: CollectionStore
    workers: Workers
    progress: Reporter
    within: Roots = None
    keypoints: bool = True

    def add(self, named: Sequence[Path], extras: Extras) -> IndexReport:
        """Also finishes earlier calls that named only these sources."""
        earlier = unfinished_jobs(self.store)
        jobs = [it for it in earlier if it.kind == "index" and {*it.named} <= {*named}]
        with self._begun("index", named, extras) as job:
            uploads.unpack(self.store, job, strict=True)
            listings = self._register(job)
        return self._run([*jobs, job], listings, [])

    def rescan(self, extras: Extras) -> IndexReport:
        """Also finishes every earlier call."""
        jobs, skipped = unfinished_jobs(self.store), list[SourceSkip]()
        for job in (it for it in jobs if not it.noted("registered")):
            uploads.unpack(self.store, job)
            try:
                self._register(job)
            except StoreError:
                raise
            except NearsightError as error:
                skipped += [(_EVERY_RUN, Skipped(str(it), str(error))) for it in job.named]
        uploads.recover_strays(self.store)
        with self._begun("rescan", (), extras) as job:
            listings, missing = list_all(self.store, self.within)
            self._check_labels(job, listings)
        return self._run([*jobs, job], listings, skipped + missing)

    def upload(self, files: Iterable[tuple[str, bytes]], extras: Extras) -> IndexReport:
        """Also finishes earlier uploads."""
        jobs = [it for it in unfinished_jobs(self.store) if it.kind == "upload"]
        uploads.recover_strays(self.store)
        with self._begun("upload", (), extras) as job:
            uploads.receive(self.store, job, files)
            uploads.unpack(self.store, job)
            self._check_labels(job, [])
        return self._run([*jobs, job], [], [])

    @contextmanager
    def _begun(self, kind: CallKind, named: Sequence[Path], extras: Extras) -> Iterator[Job]:
        """A refused call adds nothing, now or at the next rescan."""
        job, before = Job.begin(self.store, kind, named, extras), None
        if extras.exclude:  # They join the remembered ones, unless an empty one clears those.
            before = excluded_patterns(self.store)
            self._exclude(filter(None, [*before * ("" not in extras.exclude), *extras.exclude]))
        try:
            yield job
        except StoreError:
            raise
        except NearsightError:
            others = [it for it in unfinished_jobs(self.store) if it != job]
            wanted = {file for it in others for file in _files(uploads.deliveries(it))}
            saved = _files(uploads.deliveries(job))
            uploads.discard_unused(self.store, [it for it in saved if it not in wanted])
            if before is not None:
                self._exclude(before)
            job.end()
            raise

    def _exclude(self, patterns: Iterable[str]) -> None:
        with self.store.session(write=True) as session:
            exclusions.set_patterns(session, patterns)

    def _check_labels(self, job: Job, listings: list[Listing]) -> None:
        if labels := job.labels():
            listed = (it.as_py() for listing in listings for it in listing.scan.files["file"])
            came = (name for _, it in uploads.deliveries(job) for name, _ in it.saved)
            known = Snapshot.of(self.store).column("path")
            check_names_any(read_sheet(labels.content), chain(listed, came, known))

    def _register(self, job: Job) -> list[Listing]:
        named = [locate(it, self.within) for it in job.named if not uploads.is_archive(it)]
        check = partial(self._check_labels, job)
        listings = list_named(self.store, named, len(job.named) > 1, self.within, check)
        job.note("registered", *(it.source.source for it in listings))
        return listings

    def _run(
        self, jobs: list[Job], listings: list[Listing], skipped: list[SourceSkip]
    ) -> IndexReport:
        store = self.store
        recipes = list(dict.fromkeys([base_recipe(), *(_recipe_for(it.probes) for it in jobs)]))
        for job in jobs:
            uploads.unpack(store, job)
        came = [uploads.deliveries(job) for job in jobs]
        every = [it for each in came for it in each]
        prepare(store)
        rescan = Rescan(store, self._with_uploads(listings, _files(every)), self.progress)
        report = rescan.run(recipes, self.workers)
        ended = relocation.follow_sources(store, rescan.turn, report)
        skipped = [*skipped, *self._inherit(report, rescan.turn)]

        listed = {it.source.source for it in listings}
        skipped = [(source, it) for source, it in rescan.skipped + skipped if source not in ended]
        skipped += [(_EVERY_RUN, it) for it in ended.values()]
        skipped += [(UPLOADS, it) for _, delivery in every for it in delivery.skipped]
        self._record(skipped, listed, every)
        done = [it for it in zip(jobs, came, strict=True) if not self._must_wait(it[0], listed)]
        self._label(report, done, rescan.turn)
        uploads.discard_unused(store, [file for _, it in done for file in _files(it)])

        report.renewed, undescribed = rereading.read_again(store, self.workers, self.progress)
        undescribed += tables.bring_up_to_date(store, recipes, self.workers, self.progress)
        if late := [(_EVERY_RUN, it) for it in undescribed]:
            self._record(late, set(), [])
        report.skipped = sorted({it for _, it in skipped + late}, key=astuple)
        report.ignored = sum(it.scan.ignored for it in listings if it.source.source != UPLOADS)
        report.excluded = sum(it.scan.excluded for it in listings)
        report.excluded += sum(delivery.excluded for _, delivery in every)
        tidy(store)
        report.labels_files = offers.labels_files(store, listings)
        for job, _ in done:
            job.end()
        second_pass(store, self.workers, self.progress, self.keypoints)
        return report

    def _with_uploads(self, listings: list[Listing], delivered: list[str]) -> list[Listing]:
        store = self.store
        whole = next((it for it in listings if it.source.source == UPLOADS), None)
        if uploads.recover_strays(store):
            whole = Listing(images.uploads(store), scan(store.uploads))
        others = [it for it in listings if it.source.source != UPLOADS]
        return [*others, uploads.listing(store, delivered, whole)]

    def _record(self, skipped: list[SourceSkip], listed: set[int], came: Deliveries) -> None:
        """Replace the stored entries of the `listed` sources, and of what `came` again."""
        # What was no picture is not kept among the uploads, so no rescan looks at it again.
        whole = listed - {UPLOADS} | {_EVERY_RUN}
        with self.store.session(write=True) as session:
            again = [*(name for name, _ in came), *images.uploaded(session, _files(came))]
            problems.replace_skipped(
                session, whole, [(UPLOADS, it) for it in again], _rows(skipped)
            )

    def _inherit(self, report: IndexReport, turn: int) -> list[SourceSkip]:
        found = inheritance.hand_on(self.store, turn)
        report.added -= sum(old.removed and new.turn == turn for old, new in found.pairs)
        report.label_problems += found.waiting
        return found.left_out()

    def _sources_of(self, job: Job) -> list[Source]:
        with self.store.session() as session:
            known = images.sources(session)
        numbers = {number for noted in job.noted("registered") for number in noted}
        return [
            it
            for it in known
            if it.source in numbers or any(at.is_relative_to(it.location) for at in job.named)
        ]

    def _must_wait(self, job: Job, listed: set[int]) -> bool:
        """Whether one of the job's sources could not be looked through."""
        return any(it.source not in listed for it in self._sources_of(job))

    def _label(self, report: IndexReport, jobs: list[tuple[Job, Deliveries]], turn: int) -> None:
        """Apply the labels files that came with the pictures, and then those given apart."""
        sheets = [
            (name, labelling.without_later(self.store, found, job.began))
            for job, came in jobs
            for name, found in self._sheets(job, came)
        ]
        if not sheets:
            return
        report.trash_item = labelling.apply(Snapshot.of(self.store), sheets, turn)
        # A call that is made again brings the same file as the one that it finishes.
        for labels in {(name, len(it.categories)): it for name, it in sheets}.values():
            report.add_labels(labels)

    def _sheets(self, job: Job, came: Deliveries) -> Iterator[tuple[str, Labels]]:
        store = self.store
        if not came and job.labels_name is None:
            return
        with store.session() as session:
            paths = images.uploaded(session, _files(came))
        match = partial(labelling.match, packed=uploads.places_in_archives(came, paths))
        for archive, delivery in came:
            for name, file, with_it in uploads.labels_files(delivery, paths):
                if not (store.uploads / file).exists():  # A run that was then cut off has used it.
                    continue
                with disk_faults():
                    content = (store.uploads / file).read_bytes()
                try:
                    sheet = read_sheet(content)
                except NearsightError as error:
                    yield f"{archive}/{name}", Labels({}, [Skipped(name, str(error))])
                else:
                    yield f"{archive}/{name}", match(Snapshot.of(store), sheet, with_it)
        if not (labels := job.labels()):
            return
        if job.named and not came and not self._sources_of(job):
            yield labels.name, Labels({}, [Skipped(labels.name or "A labels file", _ORPHANED)])
        else:
            own = {} if job.named[1:] else self._own(job, came, paths)
            yield labels.name, match(Snapshot.of(store), read_sheet(labels.content), own=own)

    def _own(self, job: Job, came: Deliveries, paths: dict[str, str]) -> dict[str, str]:
        """The paths of the job's images, by the names that they would have had if all were free."""
        given = {name: paths[file] for _, it in came for name, file in it.saved if file in paths}
        for source in self._sources_of(job):
            with self.store.session() as session:
                rows = images.of_sources(session, [source.source])
            given |= {source.prefix + row.file: row.path for row in rows}
        return given


def _files(came: Deliveries) -> list[str]:
    return [file for _, delivery in came for _, file in delivery.saved]


def _rows(skipped: list[SourceSkip]) -> list[tuple[int, str, str]]:
    return [(source, it.path, it.reason) for source, it in skipped]
