"""Find what a box holds by its colours and textures."""

from dataclasses import dataclass

import numpy as np

from nearsight.engine.arrays import Indices
from nearsight.engine.batch import Batch
from nearsight.engine.boxes import Part, PartScorer, cut_at_each_share
from nearsight.engine.explanation.flows import flows_of
from nearsight.engine.pipeline import unpack_regions
from nearsight.engine.segmentation.bounds import Place
from nearsight.engine.segmentation.regions import stretch
from nearsight.engine.settings import ResolvedSettings
from nearsight.explanation.flows import BoxExplanation
from nearsight.explanation.side import Side
from nearsight.index_store import records
from nearsight.loading.kinds import REGION_MAPS
from nearsight.loading.snapshot import Snapshot
from nearsight.loading.view import View
from nearsight.search.queries.boxes.box import Content
from nearsight.search.queries.lookup import PictureQuery
from nearsight.search.queries.pictures import side


@dataclass(frozen=True)
class ByLook:
    """What is sought, in each of its forms, with how an explanation shows that form."""

    parts: dict[Part, Side]
    settings: ResolvedSettings

    @classmethod
    def of(cls, content: Content, settings: ResolvedSettings) -> "ByLook":
        crop, (_, _, width, height) = content.crop, content.place
        parts = {
            part: Side(part.signature, crop, stretch(regions.labels, *crop.shape[:2]))
            for part, regions in cut_at_each_share(crop, width * height, settings).items()
        }
        return cls(parts, settings)

    @property
    def scorer(self) -> PartScorer:
        return PartScorer(list(self.parts))

    @property
    def signatures(self) -> Batch:
        return Batch.of([part.signature for part in self.parts], self.settings)

    def found_in(self, image: Batch) -> "ByLook":
        """The part of one image that this matches."""
        part, _ = self.scorer.found_in(image)
        return ByLook({part: Side(part.signature)}, self.settings)

    def shown_in(self, snapshot: Snapshot, query: PictureQuery) -> "ByLook":
        """Like `found_in`, with the picture to show."""
        whole = side(snapshot, query, self.settings)
        part, rows = self.scorer.found_in(Batch.of([whole.signature], self.settings))
        labels = None if whole.labels is None else rows.astype(np.int32)[whole.labels]
        return ByLook({part: Side(part.signature, whole.picture, labels)}, self.settings)

    def places(self, view: View, positions: Indices) -> list[Place | None]:
        """Where it lies in each image that has a region map. The oldest stores have none."""
        store, digests = view.snapshot.store, view.snapshot.column("digest", positions)
        with store.session() as session:
            stored = records.stored(session, REGION_MAPS, digests)

        def place(position: int, digest: str) -> Place | None:
            if digest not in stored:
                return None
            [packed] = records.read(store.folder, [stored[digest]])
            return self.scorer.place(view.load(np.array([position])), unpack_regions(packed))

        return list(map(place, positions.tolist(), digests))

    def explain(self, snapshot: Snapshot, other: PictureQuery) -> BoxExplanation:
        """The flows end where it matched."""
        right = side(snapshot, other, self.settings)
        target = Batch.of([right.signature], self.settings)
        part, matching, distance = self.scorer.best_match(target)
        weights = part.signature.weights, right.signature.weights
        flows = flows_of(matching, part.batch, target, weights)
        return BoxExplanation(self.parts[part], right, self.settings, distance, flows)
