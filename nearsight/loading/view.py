"""A collection at one revision, under one choice of settings."""

from dataclasses import dataclass

from nearsight.engine.arrays import Indices
from nearsight.engine.batch import Batch
from nearsight.engine.settings import ResolvedSettings
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.tables import Tables
from nearsight.progress import Reporter

EXACT_UP_TO = 2000  # Up to this many candidates, a search needs no shortlist.


@dataclass(frozen=True)
class View:
    """Only the images in `tables.described` can be loaded."""

    snapshot: Snapshot
    settings: ResolvedSettings
    tables: Tables
    progress: Reporter
    keypoints: Tables | None = None  # If the settings need them.

    def load(self, positions: Indices) -> Batch:
        return Batch.of_tables(self.tables.read(positions), self.settings)
