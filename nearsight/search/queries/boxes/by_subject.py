"""Find the kind of thing that a box holds, among the regions of the subject probes."""

from dataclasses import dataclass, replace

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.batch import Batch
from nearsight.engine.matches import NO_REGIONS, MatchScorer
from nearsight.engine.segmentation.bounds import Place
from nearsight.engine.settings import ResolvedSettings
from nearsight.errors import NearsightError
from nearsight.explanation.matches import MatchExplanation
from nearsight.explanation.side import Side
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.search.queries.boxes.box import Content
from nearsight.search.queries.lookup import PictureQuery
from nearsight.search.queries.matches import explain_match, point_of
from nearsight.search.queries.pictures import subject_side


@dataclass(frozen=True)
class BySubject:
    """What is sought, and how an explanation shows it."""

    scorer: MatchScorer
    shown: Side
    settings: ResolvedSettings

    @classmethod
    def of(cls, content: Content, settings: ResolvedSettings) -> "BySubject":
        scorer, labels = MatchScorer.of_box(*content), np.zeros(content.crop.shape[:2], np.int32)
        return cls(scorer, Side(point_of(scorer), content.crop, labels), settings)

    @property
    def signatures(self) -> Batch:
        return Batch.of([self.shown.signature], self.settings)

    def found_in(self, image: Batch) -> "BySubject":
        """The part of one image that this matches."""
        if not image.tables:
            raise NearsightError(NO_REGIONS)
        scorer = self.scorer.found_in(image.tables[0])
        return replace(self, scorer=scorer, shown=Side(point_of(scorer)))

    def shown_in(self, snapshot: Snapshot, query: PictureQuery) -> "BySubject":
        """Like `found_in`, with the picture to show."""
        whole, table = subject_side(snapshot, query, self.settings)
        scorer, fit = self.scorer.found_in(table), self.scorer.match(table).fit
        labels = np.where(fit > 0, 0, -1).astype(np.int32)[whole.labels]
        return replace(self, scorer=scorer, shown=Side(point_of(scorer), whole.picture, labels))

    def places(self, view: View, positions: Indices) -> list[Place]:
        return [self.scorer.place(*view.tables.read(np.array([at]))) for at in positions]

    def explain(self, snapshot: Snapshot, other: PictureQuery) -> MatchExplanation:
        return explain_match(snapshot, self.scorer, self.shown, other, self.settings)
