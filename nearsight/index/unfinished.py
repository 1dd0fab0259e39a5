"""What a call that adds images was asked to do, on disk until all of it is done.

A job is a folder. Its journal has a line of JSON for each thing that is known so far, and beside
that are copies of its labels file and of uploaded archives that are not yet unpacked.
"""

import json
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from nearsight.files.archives import Delivery
from nearsight.files.folders import Skipped
from nearsight.index_store.collections import CollectionStore, disk_faults

CallKind = Literal["index", "rescan", "upload"]
_JOURNAL, _LABELS = "journal.jsonl", "labels"


class LabelsFile(NamedTuple):
    name: str
    content: bytes


class Extras(NamedTuple):
    """What a call asks for besides adding pictures."""

    probes: str | None = None
    labels: LabelsFile | None = None
    exclude: tuple[str, ...] = ()


@dataclass(frozen=True)
class Job:
    """`named` are the sources that it was given, and `labels_name` is its labels file's."""

    folder: Path
    kind: CallKind
    named: list[Path]
    probes: str | None
    labels_name: str | None

    @classmethod
    def begin(
        cls, store: CollectionStore, kind: CallKind, named: Sequence[Path], extras: Extras
    ) -> "Job":
        probes, labels, _ = extras
        folder = store.unfinished / f"{time.time_ns():020}"
        job = cls(folder, kind, list(named), probes, labels.name if labels else None)
        with disk_faults():
            folder.mkdir(parents=True)
        if labels:
            job.keep(_LABELS, labels.content)
        job.note("asked", kind, list(map(str, named)), probes, job.labels_name)
        return job

    @property
    def began(self) -> float:
        """In seconds since 1970."""
        return int(self.folder.name) / 1e9

    def keep(self, name: str, content: bytes) -> None:
        with disk_faults(), (self.folder / name).open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())

    def note(self, event: str, *details: object) -> None:
        # Starting with the break ends any line that a kill has cut off.
        with disk_faults(), (self.folder / _JOURNAL).open("a", encoding="ascii") as journal:
            journal.write("\n" + json.dumps([event, *details], default=vars))

    def noted(self, event: str) -> list[list[Any]]:
        """The details of each such event."""
        return [details for found, *details in _events(self.folder) if found == event]

    def labels(self) -> LabelsFile | None:
        if self.labels_name is None:
            return None
        with disk_faults():
            return LabelsFile(self.labels_name, (self.folder / _LABELS).read_bytes())

    def note_unpacked(self, archive: str, delivery: Delivery) -> None:
        self.note("unpacked", archive, delivery._asdict())

    def unpacked(self) -> dict[str, Delivery]:
        """What each archive that has been dealt with held."""
        return {
            archive: Delivery(**fields | {"skipped": [Skipped(**it) for it in fields["skipped"]]})
            for archive, fields in self.noted("unpacked")
        }

    def end(self) -> None:
        with disk_faults():
            (self.folder / _JOURNAL).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


def _events(folder: Path) -> Iterator[list[Any]]:
    with disk_faults(), suppress(FileNotFoundError), (folder / _JOURNAL).open("rb") as journal:
        for line in journal:
            with suppress(ValueError):
                yield json.loads(line)


def is_unfinished(store: CollectionStore) -> bool:
    return any(store.unfinished.glob(f"*/{_JOURNAL}"))


def unfinished_jobs(store: CollectionStore) -> list[Job]:
    """Oldest first. As the sole writer, since it clears away those that never began."""
    jobs = []
    for folder in sorted(store.unfinished.glob("*")):
        if asked := next(_events(folder), None):
            _, kind, named, probes, labels_name = asked
            jobs.append(Job(folder, kind, list(map(Path, named)), probes, labels_name))
        else:
            shutil.rmtree(folder, ignore_errors=True)
    return jobs
